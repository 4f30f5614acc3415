"""Runs as tables, and their models: from MLflow, or from the records of a spec or a result file."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.jobs import MODEL_ARTIFACT
from esl_lab.lab.records import RunRecord
from esl_lab.lab.spec_files import flatten
from esl_lab.lab.specs import as_text, label_of
from esl_lab.lab.store import Store
from esl_lab.lab.tracking import RECORD_ARTIFACT
from esl_lab.learners.monitor import MAIN_STAGE
from esl_lab.model import Model

Runs = str | Iterable[RunRecord]
"""The name of a spec that has been run, or records."""

_RUN_ID_LENGTH, _SHORTEST_PREFIX = 32, 6


def _experiments(store: Store) -> dict[str, str]:
    return {found.name: found.experiment_id for found in store.client.search_experiments()}


def full_run_id(store: Store, start: str) -> str:
    """The id of the one run whose id starts so."""
    if not (_SHORTEST_PREFIX <= len(start) <= _RUN_ID_LENGTH and set(start) <= set("0123456789abcdef")):
        raise EslError(f"{start!r} is not a run's id, nor its first {_SHORTEST_PREFIX} or more characters")
    if len(start) == _RUN_ID_LENGTH:
        return start
    found = store.search(list(_experiments(store).values()), f"attributes.run_id LIKE '{start}%'")
    if len(found) != 1:
        raise EslError(f"{len(found) or 'no'} runs have an id that starts with {start}")
    return found[0].info.run_id


def load_record(store: Store, run_id: str) -> RunRecord:
    return RunRecord.from_json(store.artifact(run_id, RECORD_ARTIFACT))


def load_model(run_id: str) -> Model:
    """The model of a tracked run."""
    store = Store()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"the model of run {(run_id := full_run_id(store, run_id))}")
        path.write_bytes(store.artifact(run_id, MODEL_ARTIFACT))
        return Model.load(path)


def tracked_runs(name: str, trials: bool = False) -> list[RunRecord]:
    """Every finished run of a spec, oldest first, whatever its `--set` options; or its studies' trials."""
    store = Store()
    known = _experiments(store)
    if name not in known:
        raise EslError(f"nothing called {name!r} has been run. {suggestion(name, known)}")
    query = f"attributes.status = 'FINISHED' AND tags.`esl.kind` = '{'trial' if trials else 'run'}'"
    return [load_record(store, run.info.run_id) for run in reversed(store.search([known[name]], query))]


def records_of(runs: Runs) -> list[RunRecord]:
    return tracked_runs(runs) if isinstance(runs, str) else list(runs)


def _names(record: RunRecord) -> dict[str, object]:
    names = {name: getattr(record, name) for name in ("system", "variant", "seed", "fold")}
    return {"label": label_of(record.system, record.variant), **names}


def run_table(runs: Runs) -> pd.DataFrame:
    """A row per run: its scores and time, and every setting in which the runs differ.

    `score` is on test data if the run opened it, as `scored_on` says.
    """
    records = records_of(runs)
    settings = [flatten(record.settings) | flatten(record.point) for record in records]
    varied = [
        key
        for key in dict.fromkeys(key for own in settings for key in own)
        if key != "seed" and len({as_text(own.get(key)) for own in settings}) > 1
    ]
    rows = [
        _names(record) | record.summary() | {key: own.get(key) for key in varied}
        for record, own in zip(records, settings, strict=True)
    ]
    return pd.DataFrame(rows)


def curve_table(runs: Runs, stage: str = MAIN_STAGE) -> pd.DataFrame:
    """A row per run and epoch of one stage of training."""
    names = ("dev_score", "mistakes", "seconds", "active_features")
    rows = [
        _names(record)
        | {"epoch": epoch.number, **{name: getattr(epoch, name) for name in names}, **epoch.extra}
        | {"run_id": record.run_id}
        for record in records_of(runs)
        for epoch in record.history
        if epoch.stage == stage
    ]
    return pd.DataFrame(
        rows or None, columns=None if rows else ["label", "system", "variant", "epoch", *names]
    )
