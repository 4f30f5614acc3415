"""Writing runs to MLflow. Only the driver does, whichever process trains."""

import re
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Any, ClassVar, Self

from esl_lab.errors import EslError
from esl_lab.lab.identity.software import software_versions
from esl_lab.lab.runs.execution import Outcome
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT, Job
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.version1 import as_current, released_key
from esl_lab.lab.specs.keys import flatten
from esl_lab.lab.specs.systems import as_text
from esl_lab.lab.specs.yaml_text import dump_yaml
from esl_lab.lab.tracking.logged_model import pyfunc_files
from esl_lab.lab.tracking.store import OWNER_TAG, Store
from esl_lab.learners.monitor import MAIN_STAGE, Epoch

RECORD_ARTIFACT = "record.json"
KEY_TAG = "esl.key"
SIBLINGS_TAG = "esl.studies"
"""On a study: the titles of the studies that its spec would have had, when it last ran."""
WINNER_TAG = "winner"
"""A study's best trial has it. On the study itself, it gives that trial's number."""
_MAX_KEY_LENGTH = 250
_MAX_PARAM_LENGTH = 6000


def escape(name: str) -> str:
    """A label such as `PRP$` as MLflow takes it in a key: `PRP_24_`."""
    return re.sub(r"[^\w .-]|^[ .]|[ .]$", lambda match: f"_{ord(match[0]):x}_", name) or "_"


def study_title(system_label: str) -> str:
    return f"{system_label}, study"[:_MAX_KEY_LENGTH]


def curve_points(epoch: Epoch) -> dict[str, float]:
    """An epoch's metrics. Those of a helper stage or a refit stand under its name.

    The prefix sorts first, so that MLflow's page opens on the curves.
    """
    values = {"mistakes": epoch.mistakes, "seconds": epoch.seconds, "active_features": epoch.active_features}
    named = {**values, "dev_score": epoch.dev_score, **epoch.extra}
    stage = [] if epoch.stage == MAIN_STAGE else epoch.stage.removesuffix(f"/{MAIN_STAGE}").split("/")
    return {
        "/".join(map(escape, ["by_epoch", *stage, *name.split("/")])): value
        for name, value in named.items()
        if value is not None
    }


def _numbers(values: Mapping[str, Any], prefix: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            found |= _numbers(value, f"{prefix}/{escape(name)}")
        elif isinstance(value, int | float):
            found[f"{prefix}/{escape(name)}"] = value
    return found


def final_metrics(record: RunRecord) -> dict[str, float]:
    metrics = {"train_seconds": record.train_seconds}
    if not record.pruned:
        metrics |= {"n_train": record.n_train, "templates": sum(map(len, record.templates.values()))}
    for part, evaluation in record.evaluations.items():
        metrics |= {f"{part}_score": evaluation.score} | _numbers(evaluation.details, part)
    return metrics


class Tracker:
    """The runs of one command in one experiment. Those still open when it ends are marked."""

    open_trackers: ClassVar[set["Tracker"]] = set()

    def __init__(self, experiment: str) -> None:
        self.store = Store()
        self.client = self.store.client
        self.experiment_id = self.store.experiment(experiment)
        self._epochs_logged: dict[str, int] = {}
        """For each open run."""
        self._finished: dict[str, str] | None = None

    def __enter__(self) -> Self:
        self._owner, self._alive = self.store.claim()
        self.open_trackers.add(self)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.open_trackers.discard(self)
        # If the store cannot be written now, the owner's file stays, and the next command marks the runs.
        with suppress(Exception):
            self.abandon("FAILED" if isinstance(error, Exception) else "KILLED")
            if error is None:
                self._alive.release()
                Path(self._alive.lock_file).unlink(missing_ok=True)
        self._alive.release()
        if error is not None:
            with self.store.explaining_faults():
                raise error

    def abandon(self, status: str) -> None:
        for run_id in list(self._epochs_logged):
            self.end(run_id, status)

    def earlier_run(self, job: Job) -> RunRecord | None:
        """A finished run that gave what this job would, labelled as the job is."""
        record = self.find(job.key)
        if record is None and job.prune_below is None and (released := self.find(released_key(job))):
            record = as_current(released, job)
        return record and job.labelled(record)

    def find(self, key: str) -> RunRecord | None:
        """The newest finished run with this key whose record is still there."""
        if self._finished is None:
            runs = self.store.search([self.experiment_id], "attributes.status = 'FINISHED'")
            self._finished = {run.data.tags.get(KEY_TAG, ""): run.info.run_id for run in reversed(runs)}
        if key not in self._finished:
            return None
        try:
            return RunRecord.from_json(self.store.artifact(self._finished[key], RECORD_ARTIFACT))
        except EslError:
            return None

    def open_run(self, name: str, tags: Mapping[str, Any]) -> str:
        tags = {key: str(value) for key, value in tags.items() if value not in (None, "")}
        tags |= {OWNER_TAG: self._owner, "esl.version": version("esl-lab"), "mlflow.source.name": "esl"}
        tags |= {f"software.{name}": found for name, found in software_versions().items()}
        run_id = self.client.create_run(
            self.experiment_id, tags=tags, run_name=name[:_MAX_KEY_LENGTH]
        ).info.run_id
        self._epochs_logged[run_id] = 0
        return run_id

    def reopen_run(self, run_id: str) -> None:
        self.client.set_tag(run_id, OWNER_TAG, self._owner)
        self._epochs_logged[run_id] = 0
        self.client.update_run(run_id, status="RUNNING")

    def start(self, job: Job, parent: str | None = None) -> str:
        labels = job.labels
        tags = {
            KEY_TAG: job.key,
            "esl.kind": "run" if job.prune_below is None else "trial",
            "data_hash": labels.data_hash,
            "code_hash": labels.code_hash,
            "data_status": labels.data_status,
            "pretrained": labels.pretrained,
            "mlflow.note.content": labels.note,
            "mlflow.parentRunId": parent,
        }
        run_id = self.open_run(job.title, tags)
        names = {name: getattr(labels, name) for name in ("task", "corpus", "system", "variant", "fold")}
        params = flatten(labels.point) | flatten(labels.settings) | names
        self.log(run_id, params={key: value for key, value in params.items() if value not in (None, "")})
        self.log_files(run_id, {"spec.yaml": dump_yaml(job.as_spec()).encode()})
        return run_id

    def log(
        self,
        run_id: str,
        metrics: Mapping[str, float] | None = None,
        params: Mapping[str, Any] | None = None,
        epochs: list[Epoch] | None = None,
    ) -> None:
        from mlflow.entities import Metric, Param

        now = int(time.time() * 1000)
        points = [(key, value, 0) for key, value in (metrics or {}).items()]
        for epoch in epochs or ():
            points += [(key, value, epoch.number) for key, value in curve_points(epoch).items()]
        self.client.log_batch(
            run_id,
            [Metric(key[:_MAX_KEY_LENGTH], float(value), now, step) for key, value, step in points],
            [Param(escape(key), as_text(value)[:_MAX_PARAM_LENGTH]) for key, value in (params or {}).items()],
        )
        self._epochs_logged[run_id] += len(epochs or ())

    def log_files(self, run_id: str, files: Mapping[str, bytes]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            self.client.log_artifacts(run_id, folder)

    def finish(self, run_id: str, outcome: Outcome) -> RunRecord:
        """A run is marked as finished last of all, so that one with a partial file never passes for it."""
        record = replace(outcome.record, run_id=run_id)
        self.log(run_id, final_metrics(record), epochs=record.history[self._epochs_logged[run_id] :])
        texts = {RECORD_ARTIFACT: record.to_json()}
        if record.pruned:
            self.client.set_tag(run_id, "pruned", "true")
        if MODEL_ARTIFACT in outcome.artifacts:
            texts |= pyfunc_files(run_id, record.settings)
        self.log_files(run_id, outcome.artifacts | {name: text.encode() for name, text in texts.items()})
        self.end(run_id, "FINISHED")
        return record

    def mark_winner(self, study_id: str, trial_id: str, number: int) -> None:
        """A longer study may have a new winner, so the earlier mark is taken away."""
        query = f"tags.`mlflow.parentRunId` = '{study_id}'"
        for trial in self.store.search([self.experiment_id], query):
            if trial.info.run_id == trial_id:
                self.client.set_tag(trial_id, WINNER_TAG, "best")
            elif WINNER_TAG in trial.data.tags:
                self.client.delete_tag(trial.info.run_id, WINNER_TAG)
        self.client.set_tag(study_id, WINNER_TAG, f"trial {number}")

    def fail(self, run_id: str, error: BaseException) -> None:
        self.client.set_tag(run_id, "error", str(error)[:_MAX_PARAM_LENGTH])
        self.end(run_id, "FAILED")

    def end(self, run_id: str, status: str) -> None:
        self.client.set_terminated(run_id, status)
        self._epochs_logged.pop(run_id, None)
