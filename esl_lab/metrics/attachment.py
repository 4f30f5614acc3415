"""Attachment scores, as the CoNLL-X and the Universal Dependencies scorers count them."""

import unicodedata

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.table import Column
from esl_lab.metrics.accuracy import count_correct
from esl_lab.metrics.evaluation import Evaluation, percent


def is_punctuation(words: Column) -> Flags:
    """CoNLL-X's rule: every character is Unicode punctuation."""
    flags = [
        not word.isalnum() and all(unicodedata.category(c)[0] == "P" for c in word) for word in words.values
    ]
    return np.array(flags, bool)[words.codes]


def score_attachments(
    words: Column, offsets: Ints, right_head: Flags, relations: tuple[Column, Column] | None
) -> Evaluation:
    """The headline is UAS without punctuation. `ud_las` has punctuation, and ignores relations' subtypes."""
    scored = ~is_punctuation(words)

    def share(correct: Flags) -> float:
        return float(percent(np.count_nonzero(correct), len(correct)))

    details = {"uas": share(right_head[scored]), "uas_with_punctuation": share(right_head)}
    if relations:
        gold, predicted = relations
        right = right_head & gold.equals(predicted)
        gold, predicted = (
            side.with_values([name.partition(":")[0] for name in side.values]) for side in relations
        )
        details |= {
            "las": share(right[scored]),
            "las_with_punctuation": share(right),
            "ud_las": share(right_head & gold.equals(predicted)),
        }
    return Evaluation("UAS", count_correct(right_head, offsets, scored), details)
