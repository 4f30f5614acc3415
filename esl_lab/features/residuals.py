"""The residuals of a model of single features, on rows that it has not learned from.

A residual is 1 for the right label, or 0 for another, less the label's probability. Those that are not
negligible turn a choice among many labels into yes/no questions, for which templates can be selected.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.features.primal import PrimalScorer
from esl_lab.features.rows import Family, Rows

# For each pass, shared among a row's features.
_LEARNING_RATES = (4.0, 1.0)
_LEAST_RESIDUAL = 0.003
_LEAST_UPDATE = 0.02
_NEGLIGIBLE_LOG_ODDS = -9
_MOST_RESIDUALS_PER_ROW = 4


class Residuals(NamedTuple):
    """Parallel arrays: a row's number, one of its labels, and the probability that the model gave it."""

    rows: Ints
    labels: Ints
    probabilities: Floats

    @classmethod
    def empty(cls, size: int) -> "Residuals":
        return cls(np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.float32))


@kernel
def _visit(scorer: PrimalScorer, rows: Rows, classes: Ints, rate: float, residuals: Residuals) -> int:
    """One pass of logistic regression. It writes as many residuals as fit, and returns their number."""
    n_labels, count = scorer.store.n_labels, 0
    chosen, labels = np.zeros(n_labels, np.int64), np.empty(n_labels, np.int64)
    amounts = np.empty(n_labels, np.float32)
    for row in range(len(classes)):
        alone = Rows(rows.values[row : row + 1], rows.members)
        odds = scorer.score(alone)[0]
        top, total = odds[0], 0.0
        for label in range(n_labels):
            top = max(top, odds[label])
        for label in range(n_labels):
            odds[label] = np.exp(odds[label] - top) if odds[label] - top > _NEGLIGIBLE_LOG_ODDS else 0
            total += odds[label]
        n_updates = 0
        for label in range(n_labels):
            probability = odds[label] / total
            error = (label == classes[row]) - probability
            if abs(error) > _LEAST_RESIDUAL and count < len(residuals.rows):
                residuals.rows[count], residuals.labels[count] = row, label
                residuals.probabilities[count] = probability
                count += 1
            if rate and abs(error) > _LEAST_UPDATE:
                labels[n_updates], amounts[n_updates] = label, rate * error
                n_updates += 1
        if n_updates:
            scorer.update(alone, chosen[:n_updates], labels[:n_updates], amounts[:n_updates], row)
    return count


def held_out_residuals(rows: Rows, classes: Ints, family: Family, usable: Sequence[int]) -> Residuals:
    """Each half of the rows is judged by a model of the other."""
    singles, found = [[feature] for feature in usable], []
    halves = slice(0, len(classes) // 2), slice(len(classes) // 2, len(classes))
    for learned, judged in (halves, halves[::-1]):
        scorer = PrimalScorer.untrained(singles, [1.0] * len(singles), family.set_flags, len(family.labels))
        for rate in _LEARNING_RATES:
            seen = Rows(rows.values[learned], rows.members)
            _visit(scorer, seen, classes[learned], rate / len(singles), Residuals.empty(0))
        residuals = Residuals.empty(_MOST_RESIDUALS_PER_ROW * len(classes[judged]))
        count = _visit(scorer, Rows(rows.values[judged], rows.members), classes[judged], 0.0, residuals)
        found.append(
            (judged.start + residuals.rows[:count], residuals.labels[:count], residuals.probabilities[:count])
        )
    return Residuals(*map(np.concatenate, zip(*found, strict=True)))
