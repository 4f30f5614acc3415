"""Choosing the arcs that get sibling and grandparent parts, whose number grows with the square of theirs."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.decoders.arc_graph import ArcGraph, arc_graph
from esl_lab.features.rows import Rows


@kernel
def shortlisted(
    graph: ArcGraph, rows: Rows, scores: Floats, beam: float, gold_heads: Ints
) -> tuple[ArcGraph, Rows, Floats]:
    """The graph, rows and scores of the arcs that score within `beam` of their word's best.

    A word also keeps its second best head, as a rival; its left neighbour, so that a projective tree exists;
    and its gold head, unless `gold_heads` is empty.
    """
    n_words, n_kept = len(graph.first_into) - 2, 0
    starts, heads = np.zeros(n_words + 1, np.int64), np.empty(len(scores), np.int32)
    values, kept_scores = np.empty_like(rows.values), np.empty_like(scores)
    for word in range(1, n_words + 1):
        best = second = -np.inf
        for arc in range(graph.first_into[word], graph.first_into[word + 1]):
            best, second = max(best, scores[arc]), max(second, min(best, scores[arc]))
        least = min(best - beam, second)
        gold = gold_heads[word - 1] if len(gold_heads) else -1
        for arc in range(graph.first_into[word], graph.first_into[word + 1]):
            head = graph.heads[arc]
            if scores[arc] >= least or head == word - 1 or head == gold:
                heads[n_kept], kept_scores[n_kept] = head, scores[arc]
                for column in range(values.shape[1]):
                    values[n_kept, column] = rows.values[arc, column]
                n_kept += 1
        starts[word] = n_kept
    return arc_graph(starts, heads), Rows(values[:n_kept], rows.members), kept_scores[:n_kept]
