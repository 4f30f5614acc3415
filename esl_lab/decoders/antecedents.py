"""The best tree over a root and some mentions, when every arc points back.

No choice of arcs can then form a cycle, so each mention takes its own best arc, in O(arcs).
"""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel, lean_kernel

ROOT = -1


@lean_kernel
def best_arc(
    root_score: float, scores: Floats, is_right: Flags, root_bonus: float, wrong_bonus: float
) -> int:
    """One mention's best arc, or `ROOT`, once the bonuses are added. Ties go to the root, then the first."""
    best, best_score = ROOT, root_score + root_bonus
    for arc in range(len(scores)):
        score = scores[arc] + (0.0 if is_right[arc] else wrong_bonus)
        if score > best_score:
            best, best_score = arc, score
    return best


@kernel
def subtrees(parents: Ints) -> Ints:
    """For each mention, the root's child that it is under."""
    tops = np.empty(len(parents), np.int64)
    for mention in range(len(parents)):
        tops[mention] = mention if parents[mention] == ROOT else tops[parents[mention]]
    return tops
