"""Choosing the siblings and grandparents that get features. Their number grows with the square of the arcs'.

A triple's *cost* is the least that a tree which has it must lose in arc scores, against each word's best
head. A triple whose cost is over the beam is hardly ever in the best tree, so it gets no row and scores 0.
"""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.decoders.arc_graph import ArcGraph, pair_number

NO_ROW = -1


class RowNumbers(NamedTuple):
    """Which of a family's parts have rows. The rows are in the order of the parts."""

    of_parts: Ints
    """Each part's row, or `NO_ROW`."""
    n_rows: int


@kernel
def _arc_costs(graph: ArcGraph, scores: Floats) -> tuple[Floats, Floats]:
    """What each arc's word loses by taking the arc, and what it loses by doing without it."""
    of_taking, of_leaving = np.empty(len(scores)), np.empty(len(scores))
    for word in range(1, len(graph.first_into) - 1):
        best = second = -np.inf
        for arc in range(graph.first_into[word], graph.first_into[word + 1]):
            best, second = max(best, scores[arc]), max(second, min(best, scores[arc]))
        for arc in range(graph.first_into[word], graph.first_into[word + 1]):
            of_taking[arc] = best - scores[arc]
            of_leaving[arc] = best - second if scores[arc] == best else 0.0
    return of_taking, of_leaving


@kernel
def _numbered(costs: Floats, beam: float) -> RowNumbers:
    of_parts, n_rows = np.empty(len(costs), np.int64), 0
    for part in range(len(costs)):
        of_parts[part] = n_rows if costs[part] <= beam else NO_ROW
        n_rows += costs[part] <= beam
    return RowNumbers(of_parts, n_rows)


@kernel
def triples_within(graph: ArcGraph, scores: Floats, beam: float) -> tuple[RowNumbers, RowNumbers]:
    """The siblings and the grandparents that get rows. An infinite beam keeps all, whatever the scores."""
    of_taking, of_leaving = _arc_costs(graph, scores)
    siblings, grandparents = np.empty(graph.sibling_starts[-1]), np.empty(graph.grandparent_starts[-1])
    for fan in range(2, len(graph.fan_starts) - 1):
        start, size = graph.fan_starts[fan] - 1, graph.fan_starts[fan + 1] - graph.fan_starts[fan]
        for outer in range(1, size + 2):
            pairs = graph.sibling_starts[fan] + pair_number(0, outer)
            cost = of_taking[graph.fan_arcs[start + outer]] if outer <= size else 0.0
            for inner in range(outer - 1, 0, -1):
                siblings[pairs + inner] = cost + of_taking[graph.fan_arcs[start + inner]]
                # Siblings are neighbours, so a word that lies between them must have another head.
                cost += of_leaving[graph.fan_arcs[start + inner]]
            siblings[pairs] = cost
    for arc in range(len(scores)):
        first_into = graph.first_into[graph.heads[arc]]
        for into in range(first_into, graph.first_into[graph.heads[arc] + 1]):
            is_cycle = graph.heads[into] == graph.modifiers[arc]
            cost = np.inf if is_cycle else of_taking[arc] + of_taking[into]
            grandparents[graph.grandparent_starts[arc] + into - first_into] = cost
    return _numbered(siblings, beam), _numbered(grandparents, beam)


@kernel
def scores_of_parts(scores: Floats, rows: RowNumbers) -> Floats:
    """Each part's score, from the scores of the rows."""
    spread = np.empty(len(rows.of_parts), np.float32)
    for part, row in enumerate(rows.of_parts):
        spread[part] = 0 if row == NO_ROW else scores[row, 0]
    return spread
