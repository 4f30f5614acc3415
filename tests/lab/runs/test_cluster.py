import json
import pickle
import subprocess
from pathlib import Path

import pytest

from esl_lab import EslError
from esl_lab.lab.identity.behaviour import REVISIONS
from esl_lab.lab.runs import workers
from esl_lab.lab.runs.execution import execute
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec

pytestmark = pytest.mark.slow


def scores(runs):
    return [(run["system"], run["seed"], run["dev_score"], run["test_score"]) for run in runs]


def test_a_job_needs_nothing_from_the_disk_of_its_driver(write_spec, folder):
    Path("t.txt").write_text("word[0] pos[1]\n")
    (job,) = plan_jobs(load_spec(write_spec(systems={"manual": {"features": {"templates": "t.txt"}}})))
    sent = pickle.dumps(job)
    for path in folder.iterdir():
        path.unlink()
    assert "word[0] pos[1]" in map(str, execute(pickle.loads(sent)).record.templates["tokens"])


def test_a_cluster_gives_the_serial_scores_though_a_worker_is_killed(
    esl, write_spec, spawn, wait_until, free_port, folder, tracked, network_log
):
    spec = write_spec(
        seeds=[0, 1, 2, 3], systems={"efg": {}, "kernel": {}}, learner={"epochs": 25, "patience": None}
    )
    serial = esl("run", spec, "--json").json

    address = f"tcp://127.0.0.1:{free_port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    spawn("scheduler", "--port", free_port, *local, module="dask", stderr=subprocess.DEVNULL)
    elsewhere = {"ESL_HOME": str(folder / "worker-home")}
    pair = [
        spawn("worker", address, "--nthreads", 1, "--no-nanny", *local, module="dask", env=elsewhere)
        for _ in range(2)
    ]
    for worker in pair:
        assert any("Registered to" in line for line in worker.stderr)

    driver = spawn("run", spec, "--force", "--json", "--scheduler", address)
    # Two runs are open only while each worker has one.
    wait_until(lambda: [run.info.status for run in tracked(spec)].count("RUNNING") == 2)
    pair[0].kill()
    out, err = driver.communicate()
    assert driver.returncode == 0, err
    assert scores(json.loads(out)) == scores(serial)
    assert [run.info.status for run in tracked(spec)] == ["FINISHED"] * 16
    assert all("by_epoch/dev_score" in run.data.metrics for run in tracked(spec))
    assert not (folder / "worker-home").exists()


def test_a_worker_refuses_a_job_from_other_code(write_spec, monkeypatch):
    (job,) = plan_jobs(load_spec(write_spec()))
    monkeypatch.setitem(REVISIONS, "chunk", -1)
    with pytest.raises(EslError, match="differs from the driver in the library's behaviour"):
        workers.attempt_on_worker(job)


def test_a_missing_scheduler_is_reported(esl, write_spec, free_port, tracked, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    spec = write_spec()
    assert "no Dask scheduler answers" in esl("run", spec, "--scheduler", f"tcp://127.0.0.1:{free_port}").err
    assert not tracked(spec)


def test_a_cluster_starts_its_longest_jobs_first(esl, write_spec, tracked):
    systems = {
        "basic": {"learner": {"epochs": 1}},
        "manual": {"learner": {"epochs": 3}},
        "kernel": {"learner": {"epochs": 3}},
        "efg": {"learner": {"epochs": 3}, "train_sentences": 5},
    }
    spec = write_spec(systems=systems)
    printed = esl("run", spec, "--json", "--jobs", 2).json
    assert [run["system"] for run in printed] == list(systems)
    started = sorted(tracked(spec), key=lambda run: run.info.start_time)
    assert [run.data.params["system"] for run in started] == ["kernel", "manual", "basic", "efg"]
