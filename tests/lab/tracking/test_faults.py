import io
import json
import os
import resource
import signal
import socket
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest
import requests

from esl_lab import Model, read_corpus
from esl_lab.lab.tracking import store as store_module
from esl_lab.lab.tracking.store import Store

pytestmark = pytest.mark.slow

QUICK_THEN_ENDLESS = {"basic": {}, "kernel": {"learner": {"epochs": 10_000, "patience": None}}}
SHORTENED = ("--set", "systems.kernel.learner.epochs=2")


def statuses(runs):
    return [run.info.status for run in runs]


@pytest.fixture
def in_second_run(write_spec, spawn, tracked, wait_until):
    """A spec, and a process that has finished its first run and is training in its second."""
    spec = write_spec(systems=QUICK_THEN_ENDLESS)
    process = spawn("run", spec)
    wait_until(lambda: any(run.data.metrics for run in tracked(spec)[1:]) or process.poll() is not None)
    return spec, process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_marked_and_only_it_is_done_again(esl, in_second_run, tracked, number):
    spec, process = in_second_run
    process.send_signal(number)
    err = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert statuses(tracked(spec)) == ["FINISHED", "KILLED"]
    assert esl("run", spec, *SHORTENED, "--json").json[0]["run_id"] == tracked(spec)[0].info.run_id
    assert statuses(tracked(spec)) == ["FINISHED", "KILLED", "FINISHED"]


def test_ctrl_c_stops_code_that_never_returns_to_python(spawn, folder):
    Path("stuck.py").write_text(
        "import hashlib\n"
        "from esl_lab.cli.interrupts import prompt_interrupts\n"
        "with prompt_interrupts(130):\n"
        "    print('ready', flush=True)\n"
        "    hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)\n"
    )
    process = spawn(module="stuck")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1] == "Interrupted.\n"
    assert process.returncode == 130


def test_after_kill_9_the_next_command_marks_the_dead_run_but_never_a_live_one(
    esl, in_second_run, tracked, store
):
    spec, process = in_second_run
    Store()
    assert statuses(tracked(spec)) == ["FINISHED", "RUNNING"]
    process.kill()
    process.wait()
    assert statuses(tracked(spec)) == ["FINISHED", "RUNNING"]
    first, _ = esl("run", spec, *SHORTENED, "--json").json
    assert statuses(tracked(spec)) == ["FINISHED", "KILLED", "FINISHED"]
    Path("m.esl").write_bytes(store.artifact(first["run_id"], "model/model.esl"))
    assert Model.load("m.esl").score(read_corpus("test.txt")) == first["score"]


def fill_disk(process):
    """From now on its files cannot grow, which fails its writes as a full disk does."""
    process.rlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def test_a_full_disk_leaves_the_earlier_model_whole(spawn, folder):
    Model("chunk", features="basic").fit(read_corpus("dev.txt")).save("m.esl")
    earlier = Path("m.esl").read_bytes()
    process = spawn("train", "chunk", "train.txt", "-o", "m.esl", "--features", "basic", "--no-track")
    fill_disk(process)
    err = process.communicate()[1]
    assert (process.returncode, err.splitlines()[-1][:6], "Traceback" in err) == (1, "error:", False)
    assert "too large" in err
    assert Path("m.esl").read_bytes() == earlier
    assert not list(folder.glob(".*"))


def test_a_full_disk_leaves_earlier_runs_whole(esl, write_spec, spawn, tracked, wait_until):
    spec = write_spec(seeds=list(range(50)), systems={"basic": {}})
    process = spawn("run", spec)
    assert any(line.startswith("[1/50]") for line in process.stderr)
    fill_disk(process)
    err = process.communicate()[1]
    assert (process.returncode, err.splitlines()[-1][:6], "Traceback" in err) == (1, "error:", False)
    first = tracked(spec)[0].info.run_id
    assert esl("run", spec, "--set", "seeds=0,1,2", "--json").json[0]["run_id"] == first
    assert "RUNNING" not in statuses(tracked(spec))


def test_four_commands_share_a_fresh_home_which_can_then_move(
    esl, write_spec, spawn, folder, network_log, monkeypatch
):
    spec, home = write_spec(systems={"basic": {}}), folder / "home"
    processes = [
        spawn("run", spec, "--set", f"seeds={n}", "--json", env={"ESL_HOME": str(home)}) for n in range(4)
    ]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, outputs
    assert network_log.read_text() == ""
    run_ids = [json.loads(out)[0]["run_id"] for out, _ in outputs]

    moved = home.rename(folder / "C# é%20?")
    monkeypatch.setenv("ESL_HOME", str(moved))
    runs = esl("run", spec, "--set", "seeds=0,1,2,3,4", "--json").json
    assert [run["run_id"] for run in runs[:4]] == run_ids
    assert all(Store().artifact(run["run_id"], "model/model.esl") for run in runs)
    assert not home.exists()


def test_a_damaged_store_is_reported_and_left_as_it_is(esl, write_spec, folder, monkeypatch):
    monkeypatch.setenv("ESL_HOME", str(folder))
    Path("mlflow.db").write_bytes(b"not a database" * 100)
    assert "the MLflow store" in esl("run", write_spec()).err
    assert Path("mlflow.db").read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_tracking_server_fails_before_training(esl, folder, monkeypatch, listens):
    monkeypatch.setattr(store_module, "_PROBE_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}")
        done = esl("train", "chunk", "train.txt", "-o", "m.esl")
    assert "does not answer" in done.err
    assert "secret" not in done.err
    assert not Path("m.esl").exists()


def test_opening_the_store_turns_telemetry_off(store, monkeypatch):
    monkeypatch.setattr(os, "environ", {"ESL_HOME": str(store.home), "DO_NOT_TRACK": "true"})
    Store()
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


def test_loading_a_model_runs_no_code_from_it(esl, folder):
    class Payload:
        def __reduce__(self):
            return Path.touch, (folder / "ran",)

    Model("chunk", features="basic", learner={"epochs": 1}).fit(read_corpus("dev.txt")).save("m.esl")
    pickled = io.BytesIO()
    np.save(pickled, np.array([Payload()], object))
    with zipfile.ZipFile("m.esl") as good, zipfile.ZipFile("bad.esl", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, pickled.getvalue() if name.endswith(".npy") else good.read(name))
    assert "is not a model" in esl("predict", "bad.esl", "test.txt").err
    assert not (folder / "ran").exists()


def test_ui_serves_the_runs_on_loopback_and_leaves_no_process(esl, write_spec, spawn, tracked, monkeypatch):
    spec = write_spec(systems={"basic": {}})
    esl("run", spec)
    process = spawn("ui", spec, "--no-browser", "--port", 0)
    address, _, page = process.stdout.readline().strip().partition("/#")
    assert page.startswith(f"/experiments/{tracked(spec)[0].info.experiment_id}/runs")
    assert requests.get(address, timeout=60).ok
    servers = process.children(recursive=True)
    assert {c.laddr.ip for s in servers for c in s.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}

    monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
    (run,) = esl("run", spec, "--force", "--json").json
    assert tracked(spec)[1].info.run_id == run["run_id"]

    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert not [alive for alive in psutil.wait_procs(servers, 2)[1] if alive.status() != psutil.STATUS_ZOMBIE]

    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    again = spawn("ui", spec, "--no-browser", "--port", address.rpartition(":")[2])
    assert again.stdout.readline().startswith(f"{address}/")
