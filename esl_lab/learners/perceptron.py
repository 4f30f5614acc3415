"""The large-margin structured perceptron, for any task that can list the parts of a structure."""

from typing import Any, Protocol

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel


class Problem(Protocol):
    """A task's side of training: a `Struct` whose kernels are these.

    A structure is an ascending array of distinct int64 parts, numbered as the task likes.
    """

    def score(self, example: int) -> Any:
        """Whatever the other methods need of this example under the current weights: rows, scores."""

    def gold(self, example: int, scored: Any) -> Ints:
        """The right structure. A latent task decodes the best one that the annotation allows."""

    def decode(self, example: int, scored: Any, margin: float) -> Ints:
        """The best structure once each wrong part's score is raised by `margin` times its loss."""

    def update(self, example: int, scored: Any, parts: Ints, amounts: Floats, step: int) -> None:
        """Pass each part's amount, and `step`, to its family's scorer."""


@kernel
def difference(gold: Ints, predicted: Ints) -> tuple[Ints, Floats]:
    """The parts in only one of two structures, ascending, with +1 for gold and -1 for predicted."""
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
def learn_block(problem: Problem, margin: float, growth: float, examples: Ints, first_step: int) -> int:
    """Visit the examples in order, and count the predicted parts that were wrong.

    Weight decay touches no weight: updates and the margin grow instead, by `growth` with each step.
    """
    mistakes = 0
    for index in range(len(examples)):
        example, step = examples[index], first_step + index
        size = 1 + growth * step
        scored = problem.score(example)
        gold = problem.gold(example, scored)
        parts, amounts = difference(gold, problem.decode(example, scored, margin * size))
        for part in range(len(parts)):
            mistakes += amounts[part] < 0
            amounts[part] *= size
        if len(parts):
            problem.update(example, scored, parts, amounts, step)
    return mistakes
