"""Opening the MLflow store safely: beside other processes, after a move, and after a crash."""

import hashlib
import logging
import os
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from esl_lab.errors import EslError
from esl_lab.files import atomic_write
from esl_lab.home import esl_home

if TYPE_CHECKING:
    from mlflow.entities import Run

OWNER_TAG = "esl.owner"
_PROBE_SECONDS = 4
_MLFLOW_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    # It would log a traceback for each error that it also raises.
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
}
_ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


def _sqlite_uri(path: Path) -> str:
    return f"sqlite:///{path}".replace("%", "%25").replace("?", "%3F")


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(esl_home() / "mlflow.db")


class Store:
    """The MLflow store of `ESL_HOME`, or the one at `MLFLOW_TRACKING_URI`. Opening it marks dead runs."""

    def __init__(self) -> None:
        self.home, self.uri = esl_home(), tracking_uri()
        self.artifact_root = (self.home / "artifacts").as_uri()
        self.is_remote = self.uri.startswith(("http://", "https://"))
        self.is_own = not os.environ.get("MLFLOW_TRACKING_URI")
        if self.is_remote:
            _probe(self.uri)
        for name, value in _MLFLOW_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient

        logging.getLogger("alembic").setLevel(logging.WARNING)
        self.home.mkdir(parents=True, exist_ok=True)
        if self.home.name == ".esl" and not (self.home / ".gitignore").exists():
            # It lies in the user's project, and holds corpus text that may be licensed.
            (self.home / ".gitignore").write_text("*\n")
        self._lock = FileLock(self.home / "store.lock")
        where = "own" if self.is_own else hashlib.sha256(self.uri.encode()).hexdigest()[:16]
        self._owners = self.home / "owners" / where
        with self._lock, self.explaining_faults():
            if self.is_own:
                self._create_database()
                self._follow_move()
            self.client: MlflowClient = MlflowClient(self.uri)
            self._mark_dead_runs()

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """A full disk, a damaged database or a lost server is the user's to mend, and needs no traceback."""
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, ImportError) as error:
            root: BaseException = error
            while earlier := root.__cause__ or root.__context__:
                root = earlier
            cause = str(root).split("\n")[0].replace(self.uri, _shown(self.uri))
            raise EslError(f"the MLflow store {_shown(self.uri)} failed: {cause}") from error

    def _create_database(self) -> None:
        """Under another name first: MLflow cannot open a database whose creation was interrupted."""
        database = self.home / "mlflow.db"
        if database.exists():
            return
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        for abandoned in self.home.glob(".mlflow-*"):
            abandoned.unlink()
        partial = self.home / f".mlflow-{uuid.uuid4().hex}.partial"
        SqlAlchemyStore(_sqlite_uri(partial), self.artifact_root).engine.dispose()
        partial.replace(database)

    def _follow_move(self) -> None:
        """MLflow stores absolute paths, which a moved or copied home must not keep."""
        marker, now = self.home / "location.txt", f"{self.artifact_root}/"
        before = marker.read_text(encoding="utf-8") if marker.exists() else None
        if before == now:
            return
        if before:
            with closing(sqlite3.connect(self.home / "mlflow.db")) as database, database:
                for table, column in _ARTIFACT_COLUMNS.items():
                    database.execute(
                        f"UPDATE {table} SET {column} = :now || substr({column}, length(:before) + 1) "
                        f"WHERE substr({column}, 1, length(:before)) = :before",
                        {"now": now, "before": before},
                    )
        with atomic_write(marker) as file:
            file.write(now.encode())

    def claim(self) -> tuple[str, FileLock]:
        """An owner's name for new runs, and the lock that shows it to be alive until it is released."""
        owner = uuid.uuid4().hex
        self._owners.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._owners / owner, thread_local=False)
        with self._lock:
            lock.acquire()
        return owner, lock

    def _mark_dead_runs(self) -> None:
        for path in sorted(self._owners.glob("*")):
            try:
                with FileLock(path, timeout=0):
                    experiments = [found.experiment_id for found in self.client.search_experiments()]
                    query = f"tags.`{OWNER_TAG}` = '{path.name}' AND attributes.status = 'RUNNING'"
                    for run in self.search(experiments, query):
                        self.client.set_terminated(run.info.run_id, "KILLED")
                path.unlink(missing_ok=True)
            except Timeout:
                continue

    def experiment(self, name: str) -> str:
        """The id of the experiment with this name, which is made if need be."""
        with self._lock, self.explaining_faults():
            found = self.client.get_experiment_by_name(name)
            if found is None:
                folder = None if self.is_remote else f"{self.artifact_root}/{uuid.uuid4().hex[:12]}"
                return self.client.create_experiment(name, folder)
            if found.lifecycle_stage != "active":
                # A deleted experiment blocks its name, and restoring it would bring back its runs.
                self.client.restore_experiment(found.experiment_id)
                self.client.rename_experiment(found.experiment_id, f"{name} (deleted, {found.experiment_id})")
                self.client.delete_experiment(found.experiment_id)
                return self.experiment(name)
            return found.experiment_id

    def search(self, experiments: list[str], query: str = "") -> list["Run"]:
        """Every match, newest first."""
        page: Any = self.client.search_runs(experiments, query)
        runs = list(page)
        while page.token:
            page = self.client.search_runs(experiments, query, page_token=page.token)
            runs += page
        return runs

    def artifact(self, run_id: str, name: str) -> bytes:
        from mlflow.exceptions import MlflowException

        with tempfile.TemporaryDirectory() as folder:
            try:
                return Path(self.client.download_artifacts(run_id, name, folder)).read_bytes()
            except (MlflowException, FileNotFoundError) as error:
                raise EslError(f"no run {run_id} with a {name} is in {_shown(self.uri)}") from error


def _shown(uri: str) -> str:
    """Without any password."""
    scheme, _, rest = uri.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}" if "@" in rest.partition("/")[0] else uri


def _probe(uri: str) -> None:
    """MLflow's own retries would take minutes to give up."""
    import requests

    try:
        requests.get(f"{uri.rstrip('/')}/health", timeout=_PROBE_SECONDS)
    except requests.exceptions.SSLError:
        # It answers. Whether to trust it is for MLflow's own TLS settings to say.
        return
    except requests.RequestException as error:
        raise EslError(
            f"the tracking server {_shown(uri)} does not answer. Start it, or unset MLFLOW_TRACKING_URI."
        ) from error
