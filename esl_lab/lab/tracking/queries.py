"""Finding tracked runs in MLflow, with their records and models."""

import json
import tempfile
from pathlib import Path

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.tracking.store import Store
from esl_lab.lab.tracking.tracker import RECORD_ARTIFACT, SIBLINGS_TAG
from esl_lab.model import Model

_RUN_ID_LENGTH, _SHORTEST_PREFIX = 32, 6


def _experiments(store: Store) -> dict[str, str]:
    return {found.name: found.experiment_id for found in store.client.search_experiments()}


def is_run_id(text: str) -> bool:
    """Whether the text has the form of a run's id, or of enough of its start."""
    return _SHORTEST_PREFIX <= len(text) <= _RUN_ID_LENGTH and set(text) <= set("0123456789abcdef")


def full_run_id(store: Store, start: str) -> str:
    """The id of the one run whose id starts so."""
    if not is_run_id(start):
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
    """The model of a tracked run.

    Parameters
    ----------
    run_id
        The run's id in MLflow.

    Examples
    --------
    >>> model = analysis.load_model(runs[0].run_id)
    """
    store = Store()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"the model of run {(run_id := full_run_id(store, run_id))}")
        path.write_bytes(store.artifact(run_id, MODEL_ARTIFACT))
        return Model.load(path)


def tracked_runs(name: str, trials: bool = False, every_study: bool = False) -> list[RunRecord]:
    """Every finished run of a spec, oldest first, whatever its `--set` options.

    Parameters
    ----------
    name
        The spec's name.
    trials
        Give the trials of each system's latest study instead.
    every_study
        With `trials`, give those of earlier studies too.

    Examples
    --------
    >>> records = analysis.tracked_runs(spec.name)
    """
    store = Store()
    known = _experiments(store)
    if name not in known:
        raise EslError(f"nothing called {name!r} has been run. {suggestion(name, known)}")
    query = f"attributes.status = 'FINISHED' AND tags.`esl.kind` = '{'trial' if trials else 'run'}'"
    runs = store.search([known[name]], query)[::-1]
    if trials and not every_study:
        latest = _latest_studies(store, known[name])
        runs = [run for run in runs if run.data.tags.get("mlflow.parentRunId") in latest]
    return [load_record(store, run.info.run_id) for run in runs]


def _latest_studies(store: Store, experiment_id: str) -> set[str]:
    """The run of the study that each system ran or resumed last, among the systems that the spec last had."""
    studies = store.search([experiment_id], "tags.`esl.kind` = 'study'")
    studies.sort(key=lambda study: study.info.end_time or study.info.start_time)
    latest = {study.info.run_name: study.info.run_id for study in studies}
    if studies and (siblings := studies[-1].data.tags.get(SIBLINGS_TAG)):
        current = {studies[-1].info.run_name, *json.loads(siblings)}
        return {run_id for title, run_id in latest.items() if title in current}
    return set(latest.values())
