"""A sentence's candidate arcs, and the numbering of the sibling and grandparent parts over them."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import inlined, kernel

LEFT, RIGHT = 0, 1


class ArcGraph(NamedTuple):
    """Words count from 1, and 0 is the root. Arcs are numbered by modifier.

    A *fan* is the arcs that leave one head on one side; fan `2 * head + side` ranks them from 1, nearest
    first. A sibling part joins two ranks of a fan, where rank 0 is its start and the rank after the last is
    its end. A grandparent part joins an arc with one into its head. The root has neither kind.
    """

    heads: Ints
    modifiers: Ints
    first_into: Ints
    """The arcs into word m are `first_into[m]` to `first_into[m + 1]`."""
    fan_starts: Ints
    fan_arcs: Ints
    ranks: Ints
    sibling_starts: Ints
    grandparent_starts: Ints


@inlined
def fan_of(head: int, modifier: int) -> int:
    return 2 * head + (modifier > head)


@inlined
def pair_number(inner_rank: int, outer_rank: int) -> int:
    """A sibling part's number within its fan."""
    return outer_rank * (outer_rank - 1) // 2 + inner_rank


@kernel
def arc_graph(starts: Ints, all_heads: Ints) -> ArcGraph:
    """From each word's range of candidate heads in `all_heads`."""
    n_words, n_arcs = len(starts) - 1, starts[-1] - starts[0]
    heads, modifiers = np.empty(n_arcs, np.int64), np.empty(n_arcs, np.int64)
    first_into = np.zeros(n_words + 2, np.int64)
    fan_starts = np.zeros(2 * n_words + 3, np.int64)
    for word in range(1, n_words + 1):
        first_into[word + 1] = starts[word] - starts[0]
        for arc in range(first_into[word], first_into[word + 1]):
            heads[arc], modifiers[arc] = all_heads[starts[0] + arc], word
            fan_starts[fan_of(heads[arc], word) + 1] += 1
    sibling_starts = np.zeros(len(fan_starts), np.int64)
    for fan in range(len(fan_starts) - 1):
        n_pairs = pair_number(0, fan_starts[fan + 1] + 2) if fan > RIGHT else 0
        sibling_starts[fan + 1] = sibling_starts[fan] + n_pairs
        fan_starts[fan + 1] += fan_starts[fan]
    fan_arcs, ranks = np.empty(n_arcs, np.int64), np.empty(n_arcs, np.int64)
    filled = np.zeros(len(fan_starts), np.int64)
    grandparent_starts = np.zeros(n_arcs + 1, np.int64)
    for arc in range(n_arcs):
        fan = fan_of(heads[arc], modifiers[arc])
        filled[fan] += 1
        ranks[arc] = (
            filled[fan] if fan % 2 == RIGHT else fan_starts[fan + 1] - fan_starts[fan] + 1 - filled[fan]
        )
        fan_arcs[fan_starts[fan] + ranks[arc] - 1] = arc
        grandparent_starts[arc + 1] = (
            grandparent_starts[arc] + first_into[heads[arc] + 1] - first_into[heads[arc]]
        )
    return ArcGraph(
        heads, modifiers, first_into, fan_starts, fan_arcs, ranks, sibling_starts, grandparent_starts
    )


@kernel
def arcs_of(graph: ArcGraph, heads: Ints) -> Ints:
    """Each word's arc, from each word's head; both count words from 0. Every head must be a candidate."""
    arcs = np.empty(len(graph.first_into) - 2, np.int64)
    for word in range(len(arcs)):
        arcs[word] = graph.first_into[word + 1]
        while graph.heads[arcs[word]] != heads[word]:
            arcs[word] += 1
    return arcs


@kernel
def tree_parts(graph: ArcGraph, arcs: Ints, higher_order: bool) -> Ints:
    """A tree's parts, ascending: its arcs, then siblings and grandparents, each numbered after the last."""
    if not higher_order:
        return arcs
    parts = np.empty(5 * len(arcs), np.int64)
    for word in range(len(arcs)):
        parts[word] = arcs[word]
    count = len(arcs)
    for fan in range(2, len(graph.fan_starts) - 1):
        start, size = graph.fan_starts[fan], graph.fan_starts[fan + 1] - graph.fan_starts[fan]
        inner = 0
        for rank in range(1, size + 2):
            if (
                rank > size
                or arcs[graph.modifiers[graph.fan_arcs[start + rank - 1]] - 1]
                == graph.fan_arcs[start + rank - 1]
            ):
                parts[count] = len(graph.heads) + graph.sibling_starts[fan] + pair_number(inner, rank)
                inner, count = rank, count + 1
    for arc in arcs:
        head = graph.heads[arc]
        if head:
            within = graph.grandparent_starts[arc] + arcs[head - 1] - graph.first_into[head]
            parts[count] = len(graph.heads) + graph.sibling_starts[-1] + within
            count += 1
    return parts[:count]
