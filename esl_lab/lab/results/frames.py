"""Runs as pandas tables: from MLflow, or from the records of a spec or a result file."""

from collections.abc import Iterable

import pandas as pd

from esl_lab.lab.results.configurations import told_apart
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.keys import flatten
from esl_lab.lab.specs.systems import as_text, label_of
from esl_lab.lab.tracking.queries import tracked_runs
from esl_lab.learners.monitor import MAIN_STAGE

Runs = str | Iterable[RunRecord]
"""The name of a spec that has been run, or records."""


def records_of(runs: Runs) -> list[RunRecord]:
    return told_apart(tracked_runs(runs) if isinstance(runs, str) else list(runs))


def _names(record: RunRecord) -> dict[str, object]:
    names = {name: getattr(record, name) for name in ("system", "variant", "seed", "fold")}
    return {"label": label_of(record.system, record.variant), **names}


def run_table(runs: Runs) -> pd.DataFrame:
    """A row per run: its scores and time, and every setting in which the runs differ.

    `score` is on test data if the run opened it, as `scored_on` says.

    Parameters
    ----------
    runs
        The name of a spec that MLflow has tracked, or records such as `run_spec(spec).records`.

    Examples
    --------
    >>> table = analysis.run_table(runs)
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
    """A row per run and epoch of one stage of training.

    Parameters
    ----------
    runs
        The name of a spec that MLflow has tracked, or records such as `run_spec(spec).records`.
    stage
        The stage of training whose epochs are listed.

    Examples
    --------
    >>> table = analysis.curve_table(runs)
    """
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


def with_stopped_runs(curves: pd.DataFrame, y: str, by: str = "label") -> pd.DataFrame:
    """Curves in which a run that stopped early keeps its last `y` until the last run of its group stops.

    A mean over only the runs that go on would jump whenever an easy fold or a lucky seed drops out.
    """
    run_names = [
        name for name in ("label", "seed", "fold", "run_id") if name in curves.columns and name != by
    ]
    curves = curves.dropna(subset=["epoch", y])
    filled = []
    for name, group in curves.groupby(by, sort=False):
        runs = group.groupby(run_names, sort=False, dropna=False).ngroup() if run_names else 0
        by_run = group.assign(run=runs).pivot_table(y, "epoch", "run").ffill()
        filled.append(by_run.melt(value_name=y, ignore_index=False).reset_index().assign(**{by: name}))
    return pd.concat(filled, ignore_index=True) if filled else curves
