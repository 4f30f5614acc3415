"""The best set of typed spans among some candidates, side by side or nested.

The searches ask for each candidate's scores once, and show what they have built by then. So they are exact
for scores that ignore that structure, and greedy about it otherwise.

Candidates are rows of (start, end), in ascending order, where `end` is the token after the last. Spans are
rows of (start, end, type, candidate).
"""

from typing import Protocol

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel

START, END, TYPE, CANDIDATE = range(4)
SPANS_TO_THE_LEFT = 3
_NONE = -1


class Ranker(Protocol):
    def score_span(self, candidate: int, built: Ints) -> Floats:
        """A score for each type, given some spans in the order of the sentence."""


@kernel
def pair_boundaries(opens: Flags, closes: Flags, max_length: int, candidates: Ints) -> int:
    """Write the extents whose first token opens, and whose last closes, one type. Flags are [token, type].

    Returns their number, or -1 as soon as there is no room for them.
    """
    n_tokens, n_types = opens.shape
    open_types = np.empty(n_types, np.int64)
    count = 0
    for start in range(n_tokens):
        n_open = 0
        for kind in range(n_types):
            open_types[n_open] = kind
            n_open += opens[start, kind]
        for last in range(start, min(start + max_length, n_tokens) if n_open else start):
            for index in range(n_open):
                if closes[last, open_types[index]]:
                    if count == len(candidates):
                        return -1
                    candidates[count, START], candidates[count, END] = start, last + 1
                    count += 1
                    break
    return count


@inlined
def _best_type(scores: Floats) -> int:
    best = 0
    for kind in range(1, len(scores)):
        if scores[kind] > scores[best]:
            best = kind
    return best


@kernel
def _put(spans: Ints, row: int, candidates: Ints, candidate: int, kind: int) -> None:
    spans[row, START], spans[row, END] = candidates[candidate, START], candidates[candidate, END]
    spans[row, TYPE], spans[row, CANDIDATE] = kind, candidate


@kernel
def _last_spans(candidates: Ints, types: Ints, last: Ints, position: int, room: Ints) -> Ints:
    """As many of the best spans before a position as there is room for."""
    row = len(room)
    while row > 0 and last[position] != _NONE:
        row -= 1
        _put(room, row, candidates, last[position], types[last[position]])
        position = room[row, START]
    return room[row:]


@kernel
def best_sequence(n_tokens: int, candidates: Ints, ranker: Ranker) -> Ints:
    """Spans that do not overlap, in order. The ranker sees the last few spans to a candidate's left.

    Time is linear in tokens and candidates, and so at most quadratic in tokens.
    """
    totals = np.zeros(n_tokens + 1)
    last = np.full(n_tokens + 1, _NONE)
    types = np.empty(len(candidates), np.int64)
    room = np.empty((SPANS_TO_THE_LEFT, 4), np.int64)
    candidate = 0
    for start in range(n_tokens + 1):
        if start > 0 and totals[start - 1] >= totals[start]:
            totals[start], last[start] = totals[start - 1], last[start - 1]
        built = _last_spans(candidates, types, last, start, room)
        while candidate < len(candidates) and candidates[candidate, START] == start:
            scores, end = ranker.score_span(candidate, built), candidates[candidate, END]
            types[candidate] = kind = _best_type(scores)
            if totals[start] + scores[kind] > totals[end]:
                totals[end], last[end] = totals[start] + scores[kind], candidate
            candidate += 1
    return _last_spans(candidates, types, last, n_tokens, np.empty((n_tokens, 4), np.int64))


@kernel
def _ranks(n_tokens: int, candidates: Ints, side: int) -> Ints:
    """For each position, how many distinct starts or ends lie before it."""
    ranks = np.zeros(n_tokens + 2, np.int64)
    for candidate in range(len(candidates)):
        ranks[candidates[candidate, side] + 1] = 1
    for position in range(n_tokens + 1):
        ranks[position + 1] += ranks[position]
    return ranks


@kernel
def best_nesting(n_tokens: int, candidates: Ints, ranker: Ranker, n_types: int, stacks: bool) -> Ints:
    """Spans that do not cross, in order and outermost first. The ranker sees a candidate's children.

    With `stacks`, one extent takes every type that scores above zero, not just the best. The chart has a
    row for each distinct start and a column for each distinct end. Time is candidates times ends, and so
    at most cubic in tokens.
    """
    row_of, column_of = _ranks(n_tokens, candidates, START), _ranks(n_tokens, candidates, END)
    n_rows, n_columns = row_of[-1], column_of[-1]
    # Of the best spans between a start and an end: their total, and the first of the outermost.
    totals = np.zeros((n_rows + 1, n_columns))
    first = np.full((n_rows + 1, n_columns), _NONE)
    first_child = np.full(len(candidates), _NONE)
    types = np.empty(len(candidates), np.int64)
    is_kept = np.empty((len(candidates), n_types), np.bool_)
    children = np.empty((n_tokens, 4), np.int64)
    low = len(candidates)
    for row in range(n_rows - 1, -1, -1):
        for column in range(n_columns):
            totals[row, column], first[row, column] = totals[row + 1, column], first[row + 1, column]
        high = low
        while low > 0 and row_of[candidates[low - 1, START]] == row:
            low -= 1
        for candidate in range(low, high):
            end = candidates[candidate, END]
            column = column_of[end]
            child = first_child[candidate] = first[row, column]
            n_children = 0
            while child != _NONE:
                _put(children, n_children, candidates, child, types[child])
                n_children += 1
                child = first[row_of[candidates[child, END]], column]
            scores = ranker.score_span(candidate, children[:n_children])
            types[candidate] = _best_type(scores)
            total = totals[row, column]
            for kind in range(n_types):
                is_kept[candidate, kind] = scores[kind] > 0 and (stacks or kind == types[candidate])
                total += scores[kind] if is_kept[candidate, kind] else 0.0
            for later in range(column, n_columns if is_kept[candidate, types[candidate]] else column):
                if total + totals[row_of[end], later] > totals[row, later]:
                    totals[row, later], first[row, later] = total + totals[row_of[end], later], candidate
    return _unfold(candidates, row_of, column_of, first, first_child, is_kept)


@kernel
def _unfold(
    candidates: Ints, row_of: Ints, column_of: Ints, first: Ints, first_child: Ints, is_kept: Flags
) -> Ints:
    """The chart's best spans, parents before children and children before later siblings."""
    most = min(len(candidates), 2 * len(row_of))
    spans = np.empty((most * is_kept.shape[1], 4), np.int64)
    # Each waiting candidate, with the column that bounds its later siblings.
    waiting = np.empty((most + 2, 2), np.int64)
    count = n_waiting = 0
    if len(candidates):
        waiting[0, 0], waiting[0, 1], n_waiting = first[0, -1], first.shape[1] - 1, 1
    while n_waiting:
        n_waiting -= 1
        candidate, column = waiting[n_waiting, 0], waiting[n_waiting, 1]
        if candidate == _NONE:
            continue
        for kind in range(is_kept.shape[1]):
            if is_kept[candidate, kind]:
                _put(spans, count, candidates, candidate, kind)
                count += 1
        end = candidates[candidate, END]
        waiting[n_waiting, 0] = first[row_of[end], column]
        waiting[n_waiting + 1, 0], waiting[n_waiting + 1, 1] = first_child[candidate], column_of[end]
        n_waiting += 2
    return spans[:count]
