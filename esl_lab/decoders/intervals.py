"""Weighted interval scheduling: the set of non-overlapping intervals with the greatest total score."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel


@kernel
def schedule(starts: Ints, ends: Ints, scores: Floats) -> Ints:
    """The chosen intervals, ascending. They must be sorted by their ends, which are exclusive. O(n log n)."""
    best, compatible = np.zeros(len(scores) + 1), np.empty(len(scores), np.int64)
    for interval in range(len(scores)):
        low, high = 0, interval
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ends[middle] <= starts[interval] else (low, middle)
        compatible[interval] = low
        best[interval + 1] = max(best[interval], best[low] + scores[interval])
    chosen, first, n_left = np.empty(len(scores), np.int64), len(scores), len(scores)
    while n_left:
        if best[n_left] > best[n_left - 1]:
            first -= 1
            chosen[first], n_left = n_left - 1, compatible[n_left - 1]
        else:
            n_left -= 1
    return chosen[first:]
