"""Ranking in compiled code: each example has a few stored rows, of which one is right."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score

Scored = tuple[Rows, Floats]


@kernel
def best_rows(scores: Floats, offsets: Ints) -> Ints:
    """Each example's best row, counted within the example. A tie goes to the earlier one."""
    best = np.zeros(len(offsets) - 1, np.int64)
    for example in range(len(best)):
        own = scores[offsets[example] : offsets[example + 1]]
        for row in range(1, len(own)):
            if own[row] > own[best[example]]:
                best[example] = row
    return best


class RankingProblem(Struct):
    """A structure is one part, which is a row's number within its example."""

    scorer: Scorer
    values: Ints
    offsets: Ints
    """The first row of each example, and the number of rows."""
    answers: Ints

    @kernel
    def score(self, example: int) -> Scored:
        rows = Rows(self.values[self.offsets[example] : self.offsets[example + 1]], np.empty(0, np.int32))
        return rows, self.scorer.score(rows)

    @kernel
    def gold(self, example: int, scored: Scored) -> Ints:
        return self.answers[example : example + 1]

    @kernel
    def decode(self, example: int, scored: Scored, margin: float) -> Ints:
        scores = scored[1][:, 0].copy()
        scores[self.answers[example]] -= margin
        return best_rows(scores, np.array([0, len(scores)]))

    @kernel
    def update(self, example: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        self.scorer.update(scored[0], parts, np.zeros(len(parts), np.int64), amounts, step)

    @kernel
    def weigh(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        return weighted_score(self.scorer, scored[0], parts, np.zeros(len(parts), np.int64), amounts)

    @kernel
    def loss(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        return 1.0
