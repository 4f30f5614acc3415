"""Independent yes/no decisions on stored rows, for the structured perceptron."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer

ROWS_PER_EXAMPLE = 8

Scored = tuple[Rows, Floats]


class FilterProblem(Struct):
    """An example is a few consecutive rows, and its parts are those that are chosen."""

    scorer: Scorer
    values: Ints
    is_gold: Flags
    gold_weight: float
    """What a missed row's update is multiplied by."""

    @kernel
    def score(self, example: int) -> Scored:
        first = example * ROWS_PER_EXAMPLE
        rows = Rows(self.values[first : first + ROWS_PER_EXAMPLE], np.empty(0, np.int32))
        return rows, self.scorer.score(rows)

    @kernel
    def gold(self, example: int, scored: Scored) -> Ints:
        return self.decode(example, scored, -np.inf)

    @kernel
    def decode(self, example: int, scored: Scored, margin: float) -> Ints:
        scores, is_gold = scored[1], self.is_gold[example * ROWS_PER_EXAMPLE :]
        parts, count = np.empty(len(scores), np.int64), 0
        for row in range(len(scores)):
            parts[count] = row
            count += scores[row, 0] + (-margin if is_gold[row] else margin) > 0
        return parts[:count]

    @kernel
    def update(self, example: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        weighted = np.empty(len(amounts), np.float32)
        for index, amount in enumerate(amounts):
            weighted[index] = amount * self.gold_weight if amount > 0 else amount
        self.scorer.update(scored[0], parts, np.zeros(len(parts), np.int64), weighted, step)
