"""The feedback rules of filtering and ranking. Each gives amounts, [row, type], to add to a function."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.spans import CANDIDATE, END, START, TYPE
from esl_lab.features.row_store import RowStore
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.recognizer import Filtered


@kernel
def global_feedback(
    gold: Ints, found: Ints, filtered: Filtered, start_signs: Floats, end_signs: Floats, signs: Floats
) -> tuple[Floats, Floats, Floats]:
    """Blame each missed or over-predicted span on the functions that caused it: starts, ends, spans."""
    starts, ends = np.zeros(start_signs.shape, np.float32), np.zeros(end_signs.shape, np.float32)
    spans = np.empty(signs.shape, np.float32)
    for span in range(len(gold)):
        first, last, kind = gold[span, START], gold[span, END] - 1, gold[span, TYPE]
        starts[first, kind] += not filtered.opens[first, kind]
        ends[last, kind] += not filtered.closes[last, kind]
    # A gold span that passed both filters is promoted, unless it turns out to have been found.
    for candidate in range(len(signs)):
        for kind in range(signs.shape[1]):
            spans[candidate, kind] = signs[candidate, kind] > 0
    for span in range(len(found)):
        first, last, kind = found[span, START], found[span, END] - 1, found[span, TYPE]
        spans[found[span, CANDIDATE], kind] -= 1
        starts[first, kind] -= start_signs[first, kind] < 0
        ends[last, kind] -= end_signs[last, kind] < 0
    return starts, ends, spans


@kernel
def promote_narrow_passes(amounts: Floats, scores: Floats, signs: Floats, margin: float) -> None:
    """Also promote gold boundaries that passed by no more than the margin, so that unseen ones pass too."""
    for word in range(len(signs)):
        for kind in range(signs.shape[1]):
            if signs[word, kind] > 0 and 0 < scores[word, kind] <= margin:
                amounts[word, kind] = 1


@kernel
def local_feedback(scores: Floats, signs: Floats, margin: float) -> Floats:
    """Correct every score that is not on the side of its sign by the margin, as a classifier would."""
    amounts = np.zeros(signs.shape, np.float32)
    for row in range(len(signs)):
        for label in range(signs.shape[1]):
            sign, score = signs[row, label], scores[row, label]
            if (sign > 0 and score <= margin) or (sign < 0 and score > -margin):
                amounts[row, label] = sign
    return amounts


class Updater(Struct):
    """It updates one function. For voted prediction it also keeps every update, numbered by its step."""

    scorer: Scorer
    growth: float
    updates: RowStore
    keeps_updates: bool

    @kernel
    def size(self, step: int) -> float:
        """Weight decay touches no weight: updates and margins are multiplied by this instead."""
        return 1 + self.growth * step

    @kernel
    def apply(self, rows: Rows, amounts: Floats, step: int) -> int:
        """Add the amounts, which are scaled in place, and return the number of corrections."""
        chosen, labels = np.empty(amounts.size, np.int64), np.empty(amounts.size, np.int64)
        changes = np.empty(amounts.size, np.float32)
        count = 0
        for row in range(len(amounts)):
            for label in range(amounts.shape[1]):
                if amounts[row, label] != 0:
                    amounts[row, label] *= self.size(step)
                    chosen[count], labels[count], changes[count] = row, label, amounts[row, label]
                    count += 1
        if count:
            self.scorer.update(rows, chosen[:count], labels[:count], changes[:count], step)
            if self.keeps_updates:
                self.updates.append(rows, amounts, step)
        return count


@kernel
def classify_block(
    updater: Updater,
    rows: Rows,
    signs: Floats,
    offsets: Ints,
    margin: float,
    sentences: Ints,
    first_step: int,
) -> int:
    """Train one function as binary classifiers on fixed rows. `offsets` gives each sentence's first."""
    mistakes = 0
    for index in range(len(sentences)):
        first, last = offsets[sentences[index]], offsets[sentences[index] + 1]
        step = first_step + index
        own = Rows(rows.values[first:last], rows.members)
        amounts = local_feedback(updater.scorer.score(own), signs[first:last], margin * updater.size(step))
        mistakes += updater.apply(own, amounts, step)
    return mistakes
