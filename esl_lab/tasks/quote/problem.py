"""Quotation extraction in compiled code: candidate authors, and the problem's side of training."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.intervals import schedule
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score

_REACH = 400

Scored = tuple[Rows, Floats]


@kernel
def nearest_distinct(origins: Ints, limits: Ints, step: int, keys: Ints, most: int) -> Ints:
    """Of shape (origins, most): mentions from each origin toward its limit, one for each key, and then -1."""
    found = np.full((len(origins), most), -1)
    for index in range(len(origins)):
        mention, count = origins[index], 0
        while (
            count < most and (limits[index] - mention) * step > 0 and abs(mention - origins[index]) < _REACH
        ):
            is_new = keys[mention] >= 0
            for earlier in range(count):
                is_new &= keys[found[index, earlier]] != keys[mention]
            if is_new:
                found[index, count] = mention
                count += 1
            mention += step
    return found


class QuoteProblem(Struct):
    """A part is a span with an author. An example is a run of parts that overlap no others."""

    scorer: Scorer
    values: Ints
    starts: Ints
    ends: Ints
    examples: Ints
    losses: Floats
    """What choosing each part adds to the loss: below 0 for a right one, as it saves a miss."""
    is_target: Flags
    recall_weight: float

    @kernel
    def score(self, example: int) -> Scored:
        rows = Rows(self.values[self.examples[example] : self.examples[example + 1]], np.empty(0, np.int32))
        return rows, self.scorer.score(rows)

    @kernel
    def gold(self, example: int, scored: Scored) -> Ints:
        """Every reachable quotation, each with the best-scoring mention of its speaker."""
        first, scores = self.examples[example], scored[1]
        largest, allowed = 0.0, np.empty(len(scores))
        for part in range(len(scores)):
            largest = max(largest, abs(scores[part, 0]))
        for part in range(len(scores)):
            allowed[part] = scores[part, 0] + 4 * largest + 1 if self.is_target[first + part] else -1
        return schedule(self.starts[first:], self.ends[first:], allowed)

    @kernel
    def decode(self, example: int, scored: Scored, margin: float) -> Ints:
        first, scores = self.examples[example], scored[1]
        raised = np.empty(len(scores))
        for part in range(len(scores)):
            raised[part] = scores[part, 0] + margin * self.losses[first + part]
        return schedule(self.starts[first:], self.ends[first:], raised)

    @kernel
    def update(self, example: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        # MIRA may take part of an update back, so the amounts' signs alone do not tell a miss.
        is_missed = self.is_target[self.examples[example] + parts[0]]
        for amount in amounts:
            is_missed &= (amount > 0) == (amounts[0] > 0)
        if is_missed:
            for index in range(len(amounts)):
                amounts[index] *= self.recall_weight
        self.scorer.update(scored[0], parts, np.zeros(len(parts), np.int64), amounts, step)

    @kernel
    def weigh(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        return weighted_score(self.scorer, scored[0], parts, np.zeros(len(parts), np.int64), amounts)

    @kernel
    def loss(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        total = 0.0
        for index, part in enumerate(parts):
            total -= amounts[index] * self.losses[self.examples[example] + part]
        return total
