"""Arcs' probabilities under a softmax over all trees, by the matrix-tree theorem (Koo and others, 2007)."""

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.compiled.kernels import kernel, lean_kernel
from esl_lab.decoders.arc_graph import ArcGraph

# An arc that is further behind its word's best counts as this far behind. Were it lost in rounding, a
# cycle of best arcs would make the matrix singular.
_FURTHEST_BEHIND = 25.0


@kernel
def arc_marginals(graph: ArcGraph, scores: Floats, single_root: bool, temperature: float) -> Floats:
    """The probability of each candidate arc. Arcs may cross. The cost is cubic in the sentence's length."""
    n_words, heads = len(graph.first_into) - 2, graph.heads
    weights = np.empty(len(scores))
    # Words count from 0 here. With a single root, row 0 holds the root's arcs in the place of word 0's.
    laplacian = np.zeros((n_words, n_words))
    for word in range(n_words):
        first, last = graph.first_into[word + 1], graph.first_into[word + 2]
        top = scores[first:last].max()
        for arc in range(first, last):
            weights[arc] = np.exp(-min((top - scores[arc]) / temperature, _FURTHEST_BEHIND))
            added_to, taken_from = _rows_of_arc(heads[arc] - 1, word, single_root)
            if added_to >= 0:
                laplacian[added_to, word] += weights[arc]
            if taken_from >= 0:
                laplacian[taken_from, word] -= weights[arc]
    # The determinant is the sum over all trees, and the inverse holds the derivatives of its logarithm.
    inverse = _inverse(laplacian)
    for arc in range(len(weights)):
        word = graph.modifiers[arc] - 1
        added_to, taken_from = _rows_of_arc(heads[arc] - 1, word, single_root)
        derivative = inverse[word, added_to] if added_to >= 0 else 0.0
        if taken_from >= 0:
            derivative -= inverse[word, taken_from]
        weights[arc] = min(max(weights[arc] * derivative, 0.0), 1.0)
    return weights


@lean_kernel
def _rows_of_arc(head: int, word: int, single_root: bool) -> tuple[int, int]:
    """The rows of the word's column that an arc's weight is added to and taken from, or -1 for none."""
    if not single_root:
        return word, head
    if head < 0:
        return 0, -1
    return (word if word > 0 else -1), (head if head > 0 else -1)


@kernel
def _inverse(matrix: Floats) -> Floats:
    """Gauss-Jordan elimination with partial pivoting. A call to LAPACK costs more on a matrix so small."""
    size = len(matrix)
    table = np.zeros((size, 2 * size))
    for row in range(size):
        for column in range(size):
            table[row, column] = matrix[row, column]
        table[row, size + row] = 1
    for column in range(size):
        pivot = column
        for row in range(column + 1, size):
            if abs(table[row, column]) > abs(table[pivot, column]):
                pivot = row
        # Rounding can leave no pivot where nearly every tree is ruled out.
        scale = 1 / table[pivot, column] if table[pivot, column] else 0.0
        for entry in range(2 * size):
            table[pivot, entry], table[column, entry] = table[column, entry], table[pivot, entry] * scale
        for row in range(size):
            factor = table[row, column]
            if row != column and factor != 0:
                for entry in range(2 * size):
                    table[row, entry] -= factor * table[column, entry]
    return table[:, size:]
