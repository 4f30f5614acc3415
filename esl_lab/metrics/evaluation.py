"""Metrics, and scores that keep the counts behind them, so that they can be pooled and resampled."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from esl_lab import plugins
from esl_lab.arrays import Floats
from esl_lab.errors import EslError, suggestion


def percent(part: Any, whole: Any) -> Any:
    """`part` as a percentage of `whole`, element-wise, and 0 of nothing."""
    return 100.0 * part / np.where(whole == 0, 1, whole)


def pooled_f1(totals: Floats) -> Floats:
    """From counts of (correct, predicted, gold)."""
    return percent(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def precision_recall_f1(totals: Floats) -> dict[str, float]:
    """From counts of (correct, predicted, gold)."""
    correct, predicted, gold = totals
    return {
        "precision": float(percent(correct, predicted)),
        "recall": float(percent(correct, gold)),
        "f1": float(pooled_f1(totals)),
    }


def f1_of_ratios(totals: Floats) -> Floats:
    """From recall's numerator and denominator, and then precision's."""
    recall, precision = percent(totals[..., 0], totals[..., 1]), percent(totals[..., 2], totals[..., 3])
    return percent(2 * recall * precision, recall + precision) / 100


class Metric(ABC):
    """A score that is worked out from sums of counts. Register a subclass with `plugins.metric`.

    Examples
    --------
    See "A new metric" in docs/extending.md.
    """

    name: ClassVar[str]

    @abstractmethod
    def score(self, totals: Floats) -> Any:
        """The score of one row of summed counts: from 0 to 100, and higher is better."""

    def count(self, gold: Set[Any], predicted: Set[Any]) -> Sequence[float]:
        """For a task in plain Python: one sentence's counts, from its gold and predicted parts."""
        raise NotImplementedError

    def counts(self, structures: Sequence[tuple[Set[Any], Set[Any]]]) -> Floats:
        """A row of counts for each pair of gold and predicted parts."""
        rows = [self.count(gold, predicted) for gold, predicted in structures]
        with suppress(TypeError, ValueError):
            counts = np.array(rows, np.float64)
            if counts.ndim == 2 and np.isfinite(counts).all():
                return counts
        raise EslError(
            f"the metric {self.name!r} must count every sentence by an equally long list of numbers"
        )

    def scores(self, totals: Floats) -> Floats:
        """The score of each row along the last axis. A division of nothing by nothing scores 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            found = np.apply_along_axis(lambda row: float(self.score(row)), -1, totals)
        return np.where(np.isfinite(found), found, 0.0)


class _ArrayMetric(Metric):
    """Its `score` takes any number of rows at once, which makes the bootstrap quicker."""

    def scores(self, totals: Floats) -> Floats:
        return self.score(totals)


@plugins.metric
class Accuracy(_ArrayMetric):
    """Its counts are (correct, scored)."""

    name = "accuracy"

    def count(self, gold: Set[Any], predicted: Set[Any]) -> Sequence[float]:
        # A needless part must cost something, or choosing every candidate would score 100.
        return len(gold & predicted), max(len(gold), len(predicted))

    def score(self, totals: Floats) -> Floats:
        return percent(totals[..., 0], totals[..., 1])


@plugins.metric
class Attachment(Accuracy):
    name = "UAS"


@plugins.metric
class F1(_ArrayMetric):
    """Its counts are (correct, predicted, gold)."""

    name = "F1"

    def count(self, gold: Set[Any], predicted: Set[Any]) -> Sequence[float]:
        return len(gold & predicted), len(predicted), len(gold)

    def score(self, totals: Floats) -> Floats:
        return pooled_f1(totals)


@plugins.metric
class Conll(_ArrayMetric):
    """The mean F1 of MUC, B³ and CEAF-e, from four counts for each."""

    name = "CoNLL"

    def score(self, totals: Floats) -> Floats:
        return f1_of_ratios(totals.reshape(*totals.shape[:-1], 3, 4)).mean(axis=-1)


BUILT_IN_METRICS = tuple(metric.name for metric in (Accuracy, Attachment, F1, Conll))


def metric_named(name: str) -> Metric:
    if name not in BUILT_IN_METRICS:
        plugins.load_plugins()
    if name not in plugins.METRICS:
        hint = suggestion(name, plugins.METRICS)
        raise plugins.PluginMismatch(f"unknown metric {name!r}. {hint} {plugins.HINT}")
    return plugins.METRICS[name]()


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A `score` from 0 to 100, with the counts that it comes from.

    Parameters
    ----------
    metric
        The metric's name, such as "F1".
    counts
        A row for each sentence or document, so that scores can be pooled and resampled.
    details
        Other figures, such as precision and recall, as nested JSON values.
    notes
        What was repaired or left out before scoring.
    stored_score
        The score as a result file has it.

    Examples
    --------
    >>> evaluation = model.evaluate(dev)
    >>> evaluation.score == model.score(dev)
    True
    """

    metric: str
    counts: Floats
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was repaired or left out before scoring, each kind with its count and its first place."""
    stored_score: float | None = None
    """The score as a result file has it, since a plugin's metric may be gone or may have changed."""

    @property
    def score(self) -> float:
        if self.stored_score is not None:
            return self.stored_score
        return float(metric_named(self.metric).scores(self.counts.sum(axis=0)))

    def to_dict(self) -> dict[str, Any]:
        figures = {"metric": self.metric, "score": self.score, **self.details}
        return figures | {"notes": self.notes} if self.notes else figures

    def __repr__(self) -> str:
        return "; ".join([f"<Evaluation {self.metric} {self.score:.2f}", *self.notes]) + ">"
