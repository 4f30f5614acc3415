import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from esl_lab.cli import run_command
from esl_lab.corpus.catalogue import Files, MissingCorpus

pytest_plugins = [
    f"tests.fixtures.{name}" for name in ("clauses", "pretrained", "projects", "stories", "workbench")
]

os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "DVC_NO_ANALYTICS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
for name in ("MLFLOW_TRACKING_URI", "ESL_JOBS", "ESL_ENCODER_CACHE_GB"):
    os.environ.pop(name, None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core, and tests that are named run in one process."""
    return 0 if config.option.file_or_dir else None


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """One `ESL_HOME` for all tests, as a new MLflow store takes seconds. Give specs names of their own."""
    home = tmp_path_factory.mktemp("home")
    download = Files._download

    def download_from_loopback_only(files, source, damaged):
        if not source.url.startswith("http://127.0.0.1:"):
            raise MissingCorpus(f"tests do not download {source.url}")
        return download(files, source, damaged)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESL_HOME", str(home))
        patch.setenv("ESL_ENCODER_CACHE", str(tmp_path_factory.mktemp("encoders")))
        patch.setattr(Files, "_download", download_from_loopback_only)
        yield home


@pytest.fixture(scope="session")
def mirror():
    """`mirror("conll2000")` is that folder of `ESL_DATA_MIRROR`. Without it, the test is skipped."""

    def folder(name):
        root = os.environ.get("ESL_DATA_MIRROR")
        if not root or not Path(root, name).exists():
            pytest.skip(f"needs {name} in ESL_DATA_MIRROR")
        return Path(root, name)

    return folder


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def esl(capsys):
    """`esl("run", spec)` runs a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = run_command([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return run


INTERRUPTER = """
import os, signal, threading

signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt(work, after):
    try:
        threading.Timer(after, os.kill, [os.getpid(), signal.SIGINT]).start()
        work()
    except KeyboardInterrupt:
        print("stopped")
"""


@pytest.fixture
def count_interrupts():
    """Runs a script that calls `interrupt(work, after)`, and counts the times that Ctrl-C stopped the work.

    Python itself drops the odd interrupt, when it lands in a finaliser.
    """

    def count(script):
        done = subprocess.run([sys.executable, "-c", INTERRUPTER + script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.count("stopped")

    return count
