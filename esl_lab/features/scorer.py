"""The type of what scores rows. Kernels import it from here, so that an edit to EFG recompiles nothing."""

from esl_lab.features.dual import DualScorer
from esl_lab.features.primal import PrimalScorer

Scorer = PrimalScorer | DualScorer
"""Both have the kernels `score(rows)` and `update(rows, chosen, labels, amounts, step)`."""
