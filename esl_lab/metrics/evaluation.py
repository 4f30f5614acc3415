"""A score together with the counts behind it, so that it can be pooled and resampled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from esl_lab.arrays import Floats


def percent(part: Any, whole: Any) -> Any:
    """`part` as a percentage of `whole`, element-wise, and 0 of nothing."""
    return 100.0 * part / np.where(whole == 0, 1, whole)


def pooled_accuracy(totals: Floats) -> Floats:
    """From counts of (correct, scored)."""
    return percent(totals[..., 0], totals[..., 1])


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


def pooled_conll(totals: Floats) -> Floats:
    """The mean F1 of MUC, B³ and CEAF-e, from four counts for each."""
    return f1_of_ratios(totals.reshape(*totals.shape[:-1], 3, 4)).mean(axis=-1)


# How each headline metric turns summed counts, along the last axis, into a score from 0 to 100.
POOLS: dict[str, Callable[[Floats], Floats]] = {
    "accuracy": pooled_accuracy,
    "UAS": pooled_accuracy,
    "F1": pooled_f1,
    "CoNLL": pooled_conll,
}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`counts` has a row per sentence or document; `details` holds other figures, as nested JSON values."""

    metric: str
    counts: Floats
    details: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was repaired or left out before scoring, each kind with its count and its first place."""

    @property
    def score(self) -> float:
        return float(POOLS[self.metric](self.counts.sum(axis=0)))

    def to_dict(self) -> dict[str, Any]:
        figures = {"metric": self.metric, "score": self.score, **self.details}
        return figures | {"notes": self.notes} if self.notes else figures

    def __repr__(self) -> str:
        return "; ".join([f"<Evaluation {self.metric} {self.score:.2f}", *self.notes]) + ">"
