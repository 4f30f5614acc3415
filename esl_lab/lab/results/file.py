"""A spec's result file: scores, curves, templates and per-sentence counts, and no corpus text."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from esl_lab.errors import EslError
from esl_lab.files import PathLike, atomic_write, read_text
from esl_lab.lab.results.schema import (
    RESULT_VERSION,
    EvaluationEntry,
    PackedCounts,
    ResultFile,
    RunEntry,
    StageEntry,
    SystemEntry,
)
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.learners.monitor import Epoch
from esl_lab.metrics.evaluation import BUILT_IN_METRICS, Evaluation
from esl_lab.validation import validate

RESULTS_FOLDER = "results"
_OF_RESULT = [field.name for field in fields(Result) if field.name != "systems"]
_OF_SYSTEM = [field.name for field in fields(SystemResult) if field.name != "runs"]
_SHARED_BY_RUNS = ("data_status", "gold_inputs", "point", "settings")
_OF_RUN = (
    "seed",
    "fold",
    "n_train",
    "identity",
    "data_hash",
    "partition",
    "code_hash",
    "software",
    "best_epochs",
)
_CURVES = ("number", "mistakes", "seconds", "active_features", "dev_score")


def write_result(path: Path, result: Result) -> None:
    systems = [_system_entry(system) for system in result.systems]
    contents = ResultFile(version=RESULT_VERSION, systems=systems, **_values(result, _OF_RESULT))
    with atomic_write(path) as file:
        file.write(contents.model_dump_json(indent=1, exclude_defaults=True).encode() + b"\n")


def read_result(path: PathLike) -> Result:
    """The result as it was written. Whether it is still up to date is not checked here.

    Parameters
    ----------
    path
        A file in `results/`.

    Examples
    --------
    >>> efg, manual = read_result(result_file).systems
    """
    text = read_text(path)
    try:
        values = json.loads(text)
        if values["version"] in (1, RESULT_VERSION):
            contents = validate(ResultFile, values)
            systems = [_system_of(contents, entry) for entry in contents.systems]
            return Result(systems=systems, **_values(contents, _OF_RESULT))
    except (ValueError, LookupError, TypeError, zlib.error) as error:
        raise EslError(
            f"{path} is not a result file, or is damaged ({error}). Restore it, or delete it and rerun."
        ) from error
    raise EslError(
        f"{path} has format {values['version']!r}, and this release reads up to {RESULT_VERSION}. "
        "Upgrade esl-lab."
    )


def _values(instance: Any, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in names}


def _system_entry(system: SystemResult) -> SystemEntry:
    shared = _values(system.runs[0], _SHARED_BY_RUNS) if system.runs else {}
    runs = [
        RunEntry(
            train_seconds=round(run.train_seconds, 2),
            stages=list(_stage_entries(run.history)),
            parts={
                part: _evaluation_entry(found, part == system.part) for part, found in run.evaluations.items()
            },
            **_values(run, _OF_RUN),
        )
        for run in system.runs
    ]
    return SystemEntry(runs=runs, **_values(system, _OF_SYSTEM), **shared)


def _stage_entries(history: Sequence[Epoch]) -> Iterator[StageEntry]:
    for stage, group in groupby(history, lambda epoch: epoch.stage):
        epochs = list(group)
        curves = {name: [getattr(epoch, name) for epoch in epochs] for name in _CURVES}
        extra_names = dict.fromkeys(name for epoch in epochs for name in epoch.extra)
        extra = {name: [epoch.extra.get(name) for epoch in epochs] for name in extra_names}
        yield StageEntry(stage=stage, extra=extra, **curves)


def _evaluation_entry(evaluation: Evaluation, is_judged: bool) -> EvaluationEntry:
    # Only what the system is judged on is ever resampled.
    counts = evaluation.counts if is_judged else evaluation.counts.sum(0, keepdims=True)
    return EvaluationEntry(
        metric=evaluation.metric,
        score=round(evaluation.score, 4),
        details=_figures(evaluation.details),
        counts=PackedCounts.of(counts),
    )


def _figures(details: Mapping[str, Any], depth: int = 1) -> dict[str, Any]:
    """The numbers among a scorer's details, without its tables by label."""
    figures: dict[str, Any] = {}
    for name, value in details.items():
        if isinstance(value, int | float):
            figures[name] = round(value, 3)
        elif depth and isinstance(value, Mapping) and (inner := _figures(value, depth - 1)):
            figures[name] = inner
    return figures


def _system_of(contents: ResultFile, entry: SystemEntry) -> SystemResult:
    labels = RunRecord(
        contents.name,
        contents.task,
        contents.corpus,
        **_values(entry, ("system", "variant", "note", "trials", *_SHARED_BY_RUNS)),
    )
    runs = []
    for run in entry.runs:
        evaluations: dict[str, Any] = {part: _evaluation_of(found) for part, found in run.parts.items()}
        history = [epoch for stage in run.stages for epoch in _epochs_of(stage)]
        runs.append(
            replace(labels, history=history, **_values(run, (*_OF_RUN, "train_seconds")), **evaluations)
        )
    return SystemResult(runs=runs, **_values(entry, _OF_SYSTEM))


def _epochs_of(entry: StageEntry) -> Iterator[Epoch]:
    for place in range(len(entry.number)):
        extra = {name: value for name, curve in entry.extra.items() if (value := curve[place]) is not None}
        yield Epoch(entry.stage, extra=extra, **{name: getattr(entry, name)[place] for name in _CURVES})


def _evaluation_of(entry: EvaluationEntry) -> Evaluation:
    evaluation = Evaluation(entry.metric, entry.counts.unpacked(), entry.details)
    if entry.metric not in BUILT_IN_METRICS:
        return replace(evaluation, stored_score=entry.score)
    if abs(evaluation.score - entry.score) > 1e-3:
        raise ValueError(f"the score {entry.score} is not that of its counts")
    return evaluation
