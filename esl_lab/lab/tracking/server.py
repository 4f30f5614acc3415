"""MLflow's web pages, served on loopback."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.tracking.store import Store
from esl_lab.lab.tracking.tracker import WINNER_TAG

_HOST = "127.0.0.1"
_START_SECONDS = 120
_SHOWN_METRICS = ("dev_score", "test_score", "templates", "train_seconds")


def _view(store: Store, experiment: str) -> dict[str, object]:
    """MLflow's own view of the table shows neither the scores, nor the settings that a study varies."""
    columns = [f"metrics.`{name}`" for name in _SHOWN_METRICS]
    studies = store.search([experiment], "tags.`esl.kind` = 'study'")
    searched = sorted({key.removeprefix("space.") for study in studies for key in study.data.params})
    if studies:
        columns += [f"tags.`{WINNER_TAG}`", *(f"params.`{key}`" for key in searched)]
    return {"selectedColumns": columns}


def _free_port(wanted: int) -> int:
    with socket.socket() as probe:
        # The connections of a server that has just stopped linger, and would make its port look taken.
        # On Windows they do not, and this option would let two servers share the port.
        if os.name == "posix":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_HOST, wanted))
        except OSError:
            probe.bind((_HOST, 0))
        return probe.getsockname()[1]


def _experiment_id(store: Store, name: str | None) -> str:
    known = {experiment.name: experiment.experiment_id for experiment in store.client.search_experiments()}
    if name is None:
        latest = store.client.search_runs(list(known.values()), max_results=1)
        return latest[0].info.experiment_id if latest else "0"
    if (found := known.get(name) or known.get(Path(name).stem)) is None:
        raise EslError(f"nothing called {name!r} has been run. {suggestion(name, known)}")
    return found


@contextmanager
def runs_page(name: str | None, port: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """The address of an experiment's table of runs, and a function that waits while it is served."""
    store = Store()
    experiment = _experiment_id(store, name)
    # Without the query, MLflow opens its page for language-model traces.
    page = f"/#/experiments/{experiment}/runs?workflowType=machine_learning"
    if store.is_remote:
        yield store.uri.rstrip("/") + page, lambda: None
        return
    store.client.set_experiment_tag(
        experiment, "mlflow.sharedViewState.esl", json.dumps(_view(store, experiment))
    )
    page += "&viewStateShareKey=esl"
    port = _free_port(port)
    options = ["--host", _HOST, "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    options += ["--backend-store-uri", store.uri, "--default-artifact-root", store.artifact_root]
    environment = os.environ | {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
    }
    with tempfile.TemporaryFile() as log:
        server = psutil.Popen(
            [sys.executable, "-m", "mlflow", "server", *options],
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )

        def stopped() -> EslError:
            log.seek(0)
            return EslError(f"MLflow's server stopped:\n{log.read().decode(errors='replace')[-2000:]}")

        def wait() -> None:
            server.wait()
            raise stopped()

        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(f"http://{_HOST}:{port}/health"):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise stopped()
                time.sleep(0.2)
            yield f"http://{_HOST}:{port}{page}", wait
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*server.children(recursive=True), server]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def _answers(address: str) -> bool:
    with suppress(requests.RequestException), requests.Session() as session:
        session.trust_env = False
        return session.get(address, timeout=2).ok
    return False
