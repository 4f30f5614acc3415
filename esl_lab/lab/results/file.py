"""A spec's result file: scores, curves, templates and per-sentence counts, and no corpus text."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.learners.monitor import Epoch
from esl_lab.metrics.evaluation import POOLS, Evaluation

RESULT_VERSION = 1
RESULTS_FOLDER = "results"
_OF_SYSTEM = ("data_status", "gold_inputs", "point", "settings")
_OF_RUN = ("seed", "fold", "n_train", "data_hash", "code_hash", "best_epochs")
_CURVES = ("mistakes", "seconds", "active_features", "dev_score")


def write_result(path: Path, result: Result) -> None:
    """A line for each system's settings, for its templates and for each run, so that diffs stay small."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def system_lines(system: SystemResult) -> str:
        head = _values(system, but=("runs", "templates"))
        head |= {name: getattr(run, name) for run in system.runs[:1] for name in _OF_SYSTEM}
        runs = ",".join(f"\n  {line(_packed_run(run, system.part))}" for run in system.runs)
        return f'{line(head)[:-1]},\n "templates":{line(system.templates)},\n "runs":[{runs}]}}'

    head = line({"version": RESULT_VERSION} | _values(result, but=("systems",)))
    systems = ",\n".join(map(system_lines, result.systems))
    with atomic_write(path) as file:
        file.write(f'{head[:-1]},"systems":[\n{systems}\n]}}\n'.encode())


def read_result(path: Path) -> Result:
    text = read_text(path)
    try:
        values = json.loads(text)
        if (version := values.pop("version")) == RESULT_VERSION:
            result = Result(**values | {"systems": []})
            return replace(result, systems=[_unpacked_system(result, system) for system in values["systems"]])
    except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
        raise EslError(
            f"{path} is not a result file, or is damaged ({error}). Restore it, or delete it and rerun."
        ) from error
    raise EslError(
        f"{path} has format {version!r}, and this release reads {RESULT_VERSION}. Upgrade esl-lab."
    )


def read_results(root: Path) -> list[Result]:
    return [read_result(path) for path in sorted((root / RESULTS_FOLDER).glob("*.json"))]


def _values(instance: Any, but: Sequence[str]) -> dict[str, Any]:
    return {item.name: getattr(instance, item.name) for item in fields(instance) if item.name not in but}


def _rounded(value: Any) -> Any:
    return round(float(value), 3) if isinstance(value, float | np.floating) else value


def _packed_run(run: RunRecord, judged_on: str) -> dict[str, Any]:
    stages = []
    for stage, group in groupby(map(asdict, run.history), lambda epoch: epoch["stage"]):
        epochs = list(group)
        names = dict.fromkeys(name for epoch in epochs for name in epoch["extra"])
        curves = {name: [_rounded(epoch[name]) for epoch in epochs] for name in ("number", *_CURVES)}
        extra = {name: [_rounded(epoch["extra"].get(name)) for epoch in epochs] for name in names}
        stages.append({"stage": stage, **curves, "extra": extra})
    parts = {
        part: {
            "metric": evaluation.metric,
            "score": round(evaluation.score, 4),
            "details": _figures(evaluation.details),
            # Only what the system is judged on is ever resampled.
            "counts": _packed(
                evaluation.counts if part == judged_on else evaluation.counts.sum(0, keepdims=True)
            ),
        }
        for part, evaluation in run.evaluations.items()
    }
    own = {name: getattr(run, name) for name in _OF_RUN}
    return own | {"train_seconds": round(run.train_seconds, 2), "stages": stages, "parts": parts}


def _figures(details: Mapping[str, Any], depth: int = 1) -> dict[str, Any]:
    """The numbers among a scorer's details, without its tables by label."""
    figures: dict[str, Any] = {}
    for name, value in details.items():
        if isinstance(value, int | float):
            figures[name] = _rounded(value)
        elif depth and isinstance(value, Mapping) and (inner := _figures(value, depth - 1)):
            figures[name] = inner
    return figures


def _packed(counts: Floats) -> dict[str, Any]:
    """Column after column, in the narrowest little-endian type that loses nothing, deflated."""
    is_whole = bool(((counts >= 0) & (counts == np.floor(counts))).all())
    dtype = (np.min_scalar_type(int(counts.max(initial=0))) if is_whole else np.dtype(float)).newbyteorder(
        "<"
    )
    data = zlib.compress(counts.T.astype(dtype).tobytes(), 9)
    return {"shape": counts.shape, "type": dtype.str, "data": base64.b64encode(data).decode()}


def _unpacked_evaluation(values: Mapping[str, Any]) -> Evaluation:
    counts = values["counts"]
    flat = np.frombuffer(zlib.decompress(base64.b64decode(counts["data"])), counts["type"])
    if values["metric"] not in POOLS:
        raise ValueError(f"the metric {values['metric']!r} is unknown")
    evaluation = Evaluation(
        values["metric"], flat.reshape(counts["shape"][::-1]).T.astype(float), values["details"]
    )
    if abs(evaluation.score - values["score"]) > 1e-3:
        raise ValueError(f"the score {values['score']} is not that of its counts")
    return evaluation


def _unpacked_system(result: Result, values: dict[str, Any]) -> SystemResult:
    shared = {name: values.pop(name) for name in _OF_SYSTEM if values["runs"]}
    system = SystemResult(**values)
    labels = RunRecord(result.name, result.task, result.corpus, system.system, system.variant, **shared)
    runs = []
    for run in values["runs"]:
        history = [
            Epoch(
                stage["stage"],
                number,
                extra={name: curve[at] for name, curve in stage["extra"].items() if curve[at] is not None},
                **{name: stage[name][at] for name in _CURVES},
            )
            for stage in run["stages"]
            for at, number in enumerate(stage["number"])
        ]
        own = {name: run[name] for name in (*_OF_RUN, "train_seconds")}
        own |= {part: _unpacked_evaluation(found) for part, found in run["parts"].items()}
        runs.append(replace(labels, note=system.note, trials=system.trials, history=history, **own))
    return replace(system, runs=runs)
