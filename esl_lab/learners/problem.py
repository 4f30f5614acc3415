"""What the structured learners ask of a task, and the operations on parts that they share."""

from typing import Any, Protocol

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer

NEGLIGIBLE_GRADIENT = 0.04
"""A likelihood leaves out the parts whose gradient is smaller. That keeps updates and weights sparse."""


class Problem(Protocol):
    """A task's side of training: a `Struct` whose kernels are these, or any Python object.

    A structure is an ascending array of distinct int64 parts, numbered as the task likes.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """

    def score(self, example: int) -> Any:
        """Whatever the other methods need of this example under the current weights: rows, scores."""

    def gold(self, example: int, scored: Any) -> Ints:
        """The right structure. A latent task decodes the best one that the annotation allows."""

    def decode(self, example: int, scored: Any, margin: float) -> Ints:
        """The best structure once each wrong part's score is raised by `margin` times its loss."""

    def update(self, example: int, scored: Any, parts: Ints, amounts: Floats, step: int) -> None:
        """Pass each part's amount, and `step`, to its family's scorer."""

    def loss(self, example: int, scored: Any, parts: Ints, amounts: Floats) -> float:
        """For MIRA: the loss of the predicted structure, given its `difference` from the gold one."""

    def weigh(self, example: int, scored: Any, parts: Ints, amounts: Floats) -> float:
        """For MIRA: the sum of each part's amount times its score under the weights as they are now."""


class Likelihood(Protocol):
    """For the CRF: a problem's side of the softmax over all structures."""

    def gradient(self, example: int, scored: Any, margin: float) -> tuple[Ints, Floats]:
        """Parts, and for each its count in the right structure less its expected count.

        The expectation is taken once each wrong part's score is raised by `margin` times its loss.
        """


@kernel
def difference(gold: Ints, predicted: Ints) -> tuple[Ints, Floats]:
    """The parts in only one of two structures, ascending, with +1 for gold and -1 for predicted.

    Parameters
    ----------
    gold
        The right structure's parts, ascending.
    predicted
        The rival's parts, ascending.

    Examples
    --------
    >>> parts, amounts = plugins.difference(np.array([0, 2]), np.array([0, 3]))
    >>> parts.tolist(), amounts.tolist()
    ([2, 3], [1.0, -1.0])
    """
    parts = np.empty(len(gold) + len(predicted), np.int64)
    amounts = np.empty(len(parts), np.float32)
    g = p = count = 0
    while g < len(gold) or p < len(predicted):
        if p == len(predicted) or (g < len(gold) and gold[g] < predicted[p]):
            parts[count], amounts[count] = gold[g], 1
            g, count = g + 1, count + 1
        elif g == len(gold) or predicted[p] < gold[g]:
            parts[count], amounts[count] = predicted[p], -1
            p, count = p + 1, count + 1
        else:
            g, p = g + 1, p + 1
    return parts[:count], amounts[:count]


@kernel
def weighted_score(scorer: Scorer, rows: Rows, chosen: Ints, labels: Ints, amounts: Floats) -> float:
    """The sum of each amount times its label's score in its chosen row. No other row is scored.

    Parameters
    ----------
    scorer
        What holds the weights.
    rows
        The example's rows.
    chosen
        The numbers of the rows to score.
    labels
        A label for each of those.
    amounts
        What each score is multiplied by.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """
    values = np.empty((len(chosen), rows.values.shape[1]), np.int32)
    for index in range(len(chosen)):
        for feature in range(values.shape[1]):
            values[index, feature] = rows.values[chosen[index], feature]
    scores, total = scorer.score(Rows(values, rows.members)), 0.0
    for index in range(len(chosen)):
        total += amounts[index] * scores[index, labels[index]]
    return total
