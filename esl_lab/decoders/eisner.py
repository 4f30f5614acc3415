"""The best projective dependency tree under arc scores, by Eisner's algorithm in O(n^3)."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel, lean_kernel


@lean_kernel
def _best_gap(complete: Floats, left: int, right: int, single_root: bool) -> tuple[float, int]:
    """Where the subtrees of two words meet. A single root has nothing under it before its one child."""
    top, place = -np.inf, left
    for end in range(left, 1 if left == 0 and single_root else right):
        if complete[left, end] + complete[right, end + 1] > top:
            top, place = complete[left, end] + complete[right, end + 1], end
    return top, place


@lean_kernel
def _best_child(complete: Floats, incomplete: Floats, head: int, end: int) -> tuple[float, int]:
    """The outermost child of a head whose subtree reaches `end`."""
    top, place = -np.inf, end
    for child in range(min(head + 1, end), max(head, end + 1)):
        if incomplete[head, child] + complete[child, end] > top:
            top, place = incomplete[head, child] + complete[child, end], child
    return top, place


@kernel
def eisner(scores: Floats, single_root: bool) -> Ints:
    """Each node's head, from float64 scores [modifier, head]. Node 0 is the root; missing arcs score -inf."""
    size = len(scores)
    complete, incomplete = np.zeros((size, size)), np.zeros((size, size))
    for width in range(1, size):
        for left in range(size - width):
            right = left + width
            gap = -np.inf
            if max(scores[right, left], scores[left, right]) > -np.inf:
                gap = _best_gap(complete, left, right, single_root)[0]
            incomplete[left, right], incomplete[right, left] = (
                gap + scores[right, left],
                gap + scores[left, right],
            )
            complete[left, right] = _best_child(complete, incomplete, left, right)[0]
            complete[right, left] = _best_child(complete, incomplete, right, left)[0] if left else -np.inf

    heads = np.zeros(size, np.int32)
    pending = np.zeros((3 * size + 1, 2), np.int64)
    pending[0, 1], n_pending = size - 1, 1
    while n_pending:
        n_pending -= 1
        head, end = pending[n_pending, 0], pending[n_pending, 1]
        if head != end:
            child = _best_child(complete, incomplete, head, end)[1]
            heads[child] = head
            left, right = min(head, child), max(head, child)
            meeting = _best_gap(complete, left, right, single_root)[1]
            for span in ((child, end), (left, meeting), (right, meeting + 1)):
                pending[n_pending, 0], pending[n_pending, 1] = span
                n_pending += 1
    return heads
