"""Compiled passes over tokens: quotation marks, dependency subtrees and the heads of spans."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel

OPENS, CLOSES = 1, 2
FIRST, LAST, FINAL = range(3)
_SHORT_QUOTE = 8


@kernel
def pair_marks(
    tokens: Ints, kinds: Ints, roles: Ints, is_single: Flags, after_stop: Flags, document_ends: Ints
) -> tuple[Ints, Ints]:
    """For the mark at each of `tokens`, the end of the span that it opens, or 0; and whether that is closed.

    A mark that can do both has both `roles`, and closes if one of its kind is open. A span that is never
    closed runs to the next opening of its kind, or to the end of its document.
    """
    ends, is_closed = np.zeros(len(tokens), np.int64), np.zeros(len(tokens), np.int64)
    stack, height = np.empty(len(tokens), np.int64), 0
    for mark in range(len(tokens)):
        if height and document_ends[stack[0]] != document_ends[mark]:
            height = 0
        level = height - 1
        while level >= 0 and kinds[stack[level]] != kinds[mark]:
            level -= 1
        closes = level >= 0 and roles[mark] & CLOSES != 0
        if closes and is_single[mark] and not after_stop[mark]:
            # Straight after a word, it is more likely an apostrophe.
            if tokens[mark] - tokens[stack[level]] > _SHORT_QUOTE:
                continue
        elif not closes and (
            roles[mark] & OPENS == 0 or (is_single[mark] and roles[mark] & CLOSES and not after_stop[mark])
        ):
            continue
        if level >= 0:
            for inner in range(level, height):
                ends[stack[inner]] = tokens[mark]
            ends[stack[level]] += closes
            is_closed[stack[level]], height = closes, level
        if not closes:
            ends[mark], stack[height] = document_ends[mark], mark
            height += 1
    return ends, is_closed


@kernel
def measure_subtrees(heads: Ints) -> tuple[Ints, Ints, Ints]:
    """Each token's depth, and its subtree's start and end. Roots have head -1; a cycle leaves depth -1."""
    n_tokens = len(heads)
    starts, ends = np.empty(n_tokens, np.int64), np.empty(n_tokens, np.int64)
    depths, order = np.empty(n_tokens, np.int64), np.empty(n_tokens, np.int64)
    waiting = np.zeros(n_tokens + 1, np.int64)
    for token in range(n_tokens):
        starts[token], ends[token], depths[token] = token, token + 1, -1
        waiting[heads[token]] += 1
    n_done = 0
    for leaf in range(n_tokens):
        token = leaf
        while token >= 0 and waiting[token] == 0:
            waiting[token], order[n_done], head = -1, token, heads[token]
            n_done += 1
            if head >= 0:
                starts[head], ends[head] = min(starts[head], starts[token]), max(ends[head], ends[token])
                waiting[head] -= 1
            token = head
    for index in range(n_done - 1, -1, -1):
        token = order[index]
        depths[token] = 0 if heads[token] < 0 else depths[heads[token]] + 1
    return depths, starts, ends


@kernel
def find_heads(starts: Ints, ends: Ints, ranks: Ints, groups: Ints, breaks: Flags, side: int) -> Ints:
    """Each span's token of lowest rank, looking no further than the first break after a likely head.

    Ties go to the first, to the last of the first one's group, or to the final one, as `side` says.
    """
    heads = np.empty(len(starts), np.int64)
    for span in range(len(starts)):
        head = starts[span]
        for token in range(head + 1, ends[span]):
            if breaks[token] and ranks[head] < ranks[token]:
                break
            wins_tie = side == FINAL or (side == LAST and groups[token] == groups[head])
            if ranks[token] < ranks[head] or (ranks[token] == ranks[head] and wins_tie):
                head = token
        heads[span] = head
    return heads


@kernel
def likely_ends(starts: Ints, limits: Ints, scores: Floats, n_nearest: int, n_best: int) -> Ints:
    """For each start, the nearest ends with a finite score, and then the best of the rest; 0 pads."""
    ends = np.zeros((len(starts), n_nearest + n_best), np.int64)
    for row in range(len(starts)):
        count = 0
        for token in range(starts[row], limits[row]):
            if scores[token] == -np.inf:
                continue
            if count < n_nearest + n_best:
                ends[row, count] = token + 1
                count += 1
                continue
            worst = n_nearest
            for place in range(n_nearest, count):
                worst = place if scores[ends[row, place] - 1] < scores[ends[row, worst] - 1] else worst
            if scores[token] > scores[ends[row, worst] - 1]:
                ends[row, worst] = token + 1
    return ends


@kernel
def without_crossing(starts: Ints, ends: Ints, entities: Ints, n_entities: int) -> Flags:
    """Of spans in reading order, those that brackets can spell: none crosses another of its entity."""
    kept = np.ones(len(starts), np.bool_)
    latest, enclosing = np.full(n_entities, -1), np.full(len(starts), -1)
    for span in range(len(starts)):
        other = latest[entities[span]]
        while other >= 0 and ends[other] <= starts[span]:
            other = enclosing[other]
        kept[span] = other < 0 or ends[span] <= ends[other]
        if kept[span]:
            enclosing[span], latest[entities[span]] = other, span
    return kept
