import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import render_corpus
from esl_lab.lab.spec_files import dump_yaml
from esl_lab.lab.store import Store
from esl_lab.validation import merge

SMALL_SPEC = {
    "task": "chunk",
    "corpus": {"train": "train.txt", "dev": "dev.txt", "test": "test.txt"},
    "basic_features": {"word": "-1..1", "pos": "-1..1"},
    "learner": {"epochs": 3},
    "report": False,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a small corpus in it."""
    for seed, (part, size) in enumerate({"train": 150, "dev": 60, "test": 60}.items()):
        (tmp_path / f"{part}.txt").write_text(render_corpus(synthetic_chunks(size, seed)))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write_spec(folder):
    """Writes a small spec with these keys laid over it. Its name, and so its experiment, is new."""

    def write(**keys):
        path = folder / f"spec-{uuid.uuid4().hex[:8]}.yaml"
        path.write_text(dump_yaml(merge(SMALL_SPEC, keys)))
        return path

    return write


@pytest.fixture(scope="session")
def store(shared_home):
    return Store()


@pytest.fixture
def tracked(store):
    """A spec's MLflow runs, oldest first."""

    def runs(spec):
        experiment = store.client.get_experiment_by_name(Path(spec).stem)
        return store.search([experiment.experiment_id])[::-1] if experiment else []

    return runs


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 240
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)
        return found

    return wait


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def network_log(tmp_path):
    """What the processes that `spawn` started tried to reach beyond loopback."""
    path = tmp_path / "network.log"
    path.touch()
    return path


@pytest.fixture
def spawn(network_log):
    """Starts `esl`, or another module, as a real process that is kept to loopback."""
    started = []

    def start(*arguments, module="esl_lab.cli", env=None, **options):
        paths = [str(Path(__file__).with_name("guard")), *filter(None, [os.environ.get("PYTHONPATH")])]
        guarded = {"PYTHONPATH": os.pathsep.join(paths), "NETWORK_LOG": str(network_log)}
        process = psutil.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | guarded | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()
