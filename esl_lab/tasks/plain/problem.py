"""A plain task's side of training. The learners run their loops over it as Python."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score
from esl_lab.tasks.plain.examples import Example

Scored = tuple[Rows, Floats]


@dataclass(frozen=True, eq=False)
class Candidates:
    """Some sentences, with a row for each of their candidate parts."""

    examples: list[Example]
    parts: list[dict[Hashable, int]]
    """For each sentence, its parts with their numbers."""
    rows: Rows
    offsets: Ints
    """The first row of each sentence, and the number of rows."""

    def rows_of(self, example: int) -> Rows:
        return Rows(self.rows.values[self.offsets[example] : self.offsets[example + 1]], self.rows.members)


@dataclass(frozen=True, eq=False)
class PlainProblem:
    """A missed part and a wrong part each lose a half, so that one part in another's place loses 1."""

    scorer: Scorer
    candidates: Candidates
    gold_parts: list[Ints]
    decoder: Callable[..., Any]

    def score(self, example: int) -> Scored:
        rows = self.candidates.rows_of(example)
        return rows, self.scorer.score(rows)[:, 0]

    def gold(self, example: int, scored: Scored) -> Ints:
        return self.gold_parts[example]

    def decode(self, example: int, scored: Scored, margin: float) -> Ints:
        scores = scored[1] + margin / 2
        scores[self.gold_parts[example]] -= margin
        return self.candidates.examples[example].decoded(self.decoder, self.candidates.parts[example], scores)

    def update(self, example: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        self.scorer.update(scored[0], parts, np.zeros(len(parts), np.int64), amounts, step)

    def loss(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        return len(parts) / 2

    def weigh(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        return weighted_score(self.scorer, scored[0], parts, np.zeros(len(parts), np.int64), amounts)
