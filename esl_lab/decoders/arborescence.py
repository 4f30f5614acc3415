"""The best dependency tree, projective or not, by Chu-Liu-Edmonds in O(n^2)."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel


@kernel
def chu_liu_edmonds(scores: Floats, single_root: bool) -> Ints:
    """Each node's head, from float64 scores [modifier, head], which are overwritten. Node 0 is the root.

    Missing arcs score -inf, and some tree must exist. For a single root, a node takes the root only when no
    other arc enters it, which is how the search would go with an infinite price on root arcs.
    """
    size = len(scores)
    # A contracted cycle takes over the row and column of one of its members, and is a new group.
    sources = np.empty((size, size), np.int32)
    alive = np.empty(size, np.bool_)
    group_of, best = np.empty(size, np.int64), np.empty(size, np.int64)
    parent_group, entering = np.empty(2 * size, np.int64), np.empty(2 * size, np.int64)
    for node in range(size):
        alive[node], group_of[node], best[node] = True, node, -1
        parent_group[node] = parent_group[size + node] = -1
        for head in range(size):
            sources[node, head] = node * size + head
    n_groups = size
    node = 1
    while node < size:
        if not alive[node] or best[node] >= 0:
            node += 1
            continue
        choice, top = 0, -np.inf if single_root else scores[node, 0]
        for head in range(1, size):
            if alive[head] and head != node and scores[node, head] > top:
                choice, top = head, scores[node, head]
        best[node], entering[group_of[node]] = choice, sources[node, choice]
        while choice > 0 and choice != node:
            choice = best[choice]
        if choice != node:
            continue

        price = scores[node, best[node]]
        for other in range(size):
            scores[node, other] -= price
        member = best[node]
        while member != node:
            price = scores[member, best[member]]
            for other in range(size):
                if scores[member, other] - price > scores[node, other]:
                    scores[node, other], sources[node, other] = (
                        scores[member, other] - price,
                        sources[member, other],
                    )
                if other != member and scores[other, member] > scores[other, node]:
                    scores[other, node], sources[other, node] = scores[other, member], sources[other, member]
            alive[member], parent_group[group_of[member]] = False, n_groups
            member = best[member]
        for other in range(1, size):
            if best[other] > 0 and not alive[best[other]]:
                best[other] = node
        parent_group[group_of[node]] = n_groups
        group_of[node], best[node], n_groups = n_groups, -1, n_groups + 1

    # The arc into a group, outermost first, displaces the cycle arcs on the way down to its own modifier.
    heads = np.zeros(size, np.int32)
    for group in range(n_groups - 1, 0, -1):
        if entering[group] >= 0:
            inner = entering[group] // size
            heads[inner] = entering[group] % size
            while inner != group:
                entering[inner] = -1
                inner = parent_group[inner]
    return heads
