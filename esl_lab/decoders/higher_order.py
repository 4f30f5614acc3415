"""Trees under arc, sibling and grandparent scores, numbered as `ArcGraph` numbers them.

A dynamic program finds the best projective tree exactly (Koo and Collins 2010, over pruned arcs). Hill
climbing then moves one head at a time, which lets arcs cross (McDonald and Pereira 2006).
"""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel, lean_kernel, signed
from esl_lab.decoders.arc_graph import LEFT, RIGHT, ArcGraph, fan_of, pair_number

_LEAST_GAIN = 1e-3


@kernel
def best_projective(
    graph: ArcGraph, arcs: Floats, siblings: Floats, grandparents: Floats, single_root: bool
) -> Ints:
    """Each word's arc. With k heads a word, the cost is about n^2 k^2.

    `complete[side, end, a]` is the best half subtree, out to `end`, of the word that arc `a` enters.
    `attached[g]` is, for grandparent part `g`, the best span from its head to its modifier.
    """
    heads, modifiers, first_into, fan_starts, fan_arcs, _, sibling_starts, grandparent_starts = graph
    n_words = len(first_into) - 2
    complete = np.full((2, n_words + 1, len(heads)), -np.inf, np.float32)
    last_rank = np.zeros(complete.shape, np.int16)
    attached = np.full(len(grandparents), -np.inf, np.float32)
    inner_rank = np.zeros(len(grandparents), np.int16)
    meetings = np.zeros(len(siblings), np.int16)
    reached = np.zeros(len(fan_starts), np.int64)
    for width in range(n_words):
        for fan in range(2, 2 * n_words + 2):
            head, side = fan // 2, fan % 2
            outward = 1 if side == RIGHT else -1
            end = head + outward * width
            if not 1 <= end <= n_words:
                continue
            first, n_into = first_into[head], first_into[head + 1] - first_into[head]
            start, size, pairs = fan_starts[fan], fan_starts[fan + 1] - fan_starts[fan], sibling_starts[fan]
            if width == 0:
                for into in range(n_into):
                    complete[side, head, first + into] = siblings[pairs + pair_number(0, size + 1)]
            if reached[fan] < size and modifiers[fan_arcs[start + reached[fan]]] == end:
                rank = reached[fan] = reached[fan] + 1
                arc = fan_arcs[start + rank - 1]
                own = grandparent_starts[arc]
                as_first = complete[1 - side, head + outward, arc] + siblings[pairs + pair_number(0, rank)]
                for into in range(n_into):
                    attached[own + into] = as_first
                for inner in range(1, rank):
                    sibling, pair = fan_arcs[start + inner - 1], pairs + pair_number(inner, rank)
                    gap = np.float32(-np.inf)
                    for meeting in range(modifiers[sibling], end, outward):
                        score = complete[side, meeting, sibling] + complete[1 - side, meeting + outward, arc]
                        if score > gap:
                            gap, meetings[pair] = score, meeting
                    for into in range(n_into):
                        score = attached[grandparent_starts[sibling] + into] + gap + siblings[pair]
                        if score > attached[own + into]:
                            attached[own + into], inner_rank[own + into] = score, inner
                for into in range(n_into):
                    attached[own + into] += arcs[arc] + grandparents[own + into]
            for rank in range(1, reached[fan] + 1):
                arc = fan_arcs[start + rank - 1]
                rest = complete[side, end, arc] + siblings[pairs + pair_number(rank, size + 1)]
                if rest > -np.inf:
                    for into in range(n_into):
                        score = attached[grandparent_starts[arc] + into] + rest
                        if score > complete[side, end, first + into]:
                            complete[side, end, first + into], last_rank[side, end, first + into] = (
                                score,
                                rank,
                            )

    chosen = np.zeros(n_words, np.int64)
    pending, n_pending = _best_roots(graph, arcs, complete, single_root)
    while n_pending:
        n_pending -= 1
        into, side, end = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
        head, outward = modifiers[into], 1 if side == RIGHT else -1
        chosen[head - 1] = into
        rank = signed(last_rank[side, end, into])
        while rank:
            arc = fan_arcs[fan_starts[2 * head + side] + rank - 1]
            inner = signed(inner_rank[grandparent_starts[arc] + into - first_into[head]])
            meeting = (
                signed(meetings[sibling_starts[2 * head + side] + pair_number(inner, rank)])
                if inner
                else head
            )
            for half in ((arc, side, end), (arc, 1 - side, meeting + outward)):
                pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2] = half
                n_pending += 1
            rank, end = inner, meeting
    return chosen


@kernel
def _best_roots(graph: ArcGraph, arcs: Floats, complete: Floats, single_root: bool) -> tuple[Ints, int]:
    """The (arc, side, end) halves of the root's subtrees, at the top of a stack with room for all halves."""
    n_words = len(graph.first_into) - 2
    covered = np.full(n_words + 1, -np.inf, np.float32)
    covered[0] = 0
    last_arc, last_start = np.zeros(n_words + 1, np.int64), np.zeros(n_words + 1, np.int64)
    for arc in graph.fan_arcs[: graph.fan_starts[2]]:
        word = graph.modifiers[arc]
        top, best_start = np.float32(-np.inf), 1
        for start in range(1, 2 if single_root else word + 1):
            if covered[start - 1] + complete[LEFT, start, arc] > top:
                top, best_start = covered[start - 1] + complete[LEFT, start, arc], start
        for end in range(word, n_words + 1):
            if top + arcs[arc] + complete[RIGHT, end, arc] > covered[end]:
                covered[end] = top + arcs[arc] + complete[RIGHT, end, arc]
                last_arc[end], last_start[end] = arc, best_start
    halves = np.empty((2 * n_words, 3), np.int64)
    end, count = n_words, 0
    while end > 0:
        for half in ((last_arc[end], signed(LEFT), last_start[end]), (last_arc[end], signed(RIGHT), end)):
            halves[count, 0], halves[count, 1], halves[count, 2] = half
            count += 1
        end = last_start[end] - 1
    return halves, count


@lean_kernel
def weigh_arcs(
    graph: ArcGraph, arcs: Floats, siblings: Floats, grandparents: Floats, chosen: Ints, worth: Floats
) -> None:
    """Write what each arc would bring its modifier if the rest of the `chosen` tree stayed as it is."""
    heads, modifiers, first_into, fan_starts, fan_arcs, ranks, sibling_starts, grandparent_starts = graph
    for arc in range(len(heads)):
        head = heads[arc]
        worth[arc] = arcs[arc]
        if head:
            worth[arc] += grandparents[grandparent_starts[arc] + chosen[head - 1] - first_into[head]]
            fan = fan_of(head, modifiers[arc])
            start, size, pairs = (
                fan_starts[fan] - 1,
                fan_starts[fan + 1] - fan_starts[fan],
                sibling_starts[fan],
            )
            inner, outer = ranks[arc] - 1, ranks[arc] + 1
            while inner and chosen[modifiers[fan_arcs[start + inner]] - 1] != fan_arcs[start + inner]:
                inner -= 1
            while outer <= size and chosen[modifiers[fan_arcs[start + outer]] - 1] != fan_arcs[start + outer]:
                outer += 1
            worth[arc] += siblings[pairs + pair_number(inner, ranks[arc])]
            worth[arc] += siblings[pairs + pair_number(ranks[arc], outer)]
            worth[arc] -= siblings[pairs + pair_number(inner, outer)]
    for child in chosen:
        first = first_into[heads[child]]
        for into in range(first, first_into[heads[child] + 1]):
            worth[into] += grandparents[grandparent_starts[child] + into - first]


@kernel
def climb(
    graph: ArcGraph, arcs: Floats, siblings: Floats, grandparents: Floats, single_root: bool, chosen: Ints
) -> None:
    """Make the single change of head that gains most, until none gains. `chosen` is each word's arc."""
    heads, modifiers = graph.heads, graph.modifiers
    worth = np.empty(len(heads))
    for _ in range(4 * len(chosen)):
        weigh_arcs(graph, arcs, siblings, grandparents, chosen, worth)
        best, most = -1, _LEAST_GAIN
        for arc in range(len(heads)):
            word, ancestor = modifiers[arc], heads[arc]
            gain = worth[arc] - worth[chosen[word - 1]]
            if gain > most and (ancestor or not single_root):
                while ancestor and ancestor != word:
                    ancestor = heads[chosen[ancestor - 1]]
                if ancestor == 0:
                    best, most = arc, gain
        if best < 0:
            return
        chosen[modifiers[best] - 1] = best
