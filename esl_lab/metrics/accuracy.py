"""The share of tokens that are right."""

import numpy as np

from esl_lab.arrays import Flags, Ints


def count_correct(correct: Flags, offsets: Ints, scored: Flags | None = None) -> Ints:
    """Counts of (correct, scored) tokens for each sentence."""
    scored = np.ones(len(correct), bool) if scored is None else scored
    totals = [np.concatenate(([0], np.cumsum(flags)))[offsets] for flags in (correct & scored, scored)]
    return np.diff(np.column_stack(totals), axis=0)
