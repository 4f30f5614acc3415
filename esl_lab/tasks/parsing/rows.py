"""The rows of arcs, siblings, grandparents and relations. `features.py` names their columns, in order."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import inlined, kernel, signed, unsigned
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.arc_graph import RIGHT, ArcGraph, pair_number
from esl_lab.features.rows import Rows
from esl_lab.tasks.lexicon import AFTER, BEFORE, UNSEEN
from esl_lab.tasks.windows import fill_windows

MOST_COUNTED = 3
DISTANCE_LIMITS = (1, 2, 3, 4, 5, 7, 10, 15)
"""The longest distance in each bin but the last."""
N_DISTANCES = len(DISTANCE_LIMITS) + 1
_DISTANCE_BINS = np.searchsorted(DISTANCE_LIMITS, np.arange(DISTANCE_LIMITS[-1] + 2))
N_TAGS = 63
"""Rarer tags share the last of this many codes, so that a set of tags fits in one integer."""
N_ARC_SETS = 3
TAG, LEMMA = range(2)
"""The first columns of every window."""
PUNCTUATION = 0
"""The first kind of word."""


class Words(NamedTuple):
    """One sentence, with the root as word 0 and "no word" after the last."""

    windows: Ints
    counts: Ints
    """[word, kind]: how many of the earlier words are of each kind."""
    marks: Ints
    """A bit for each sort of punctuation that the earlier words have an odd number of."""
    tags: Ints
    agreement: Ints
    morphology: Ints
    """Each word's set, as a position in `members`."""
    members: Ints


class Sentences(Struct):
    """A corpus as the parser reads it. Fields from `codes` to `morphology` are per token; see `Words`."""

    offsets: Ints
    layout: Ints
    codes: Ints
    kinds: Ints
    marks: Ints
    tags: Ints
    agreement: Ints
    morphology: Ints
    members: Ints

    @kernel
    def words(self, sentence: int) -> Words:
        start, end = self.offsets[sentence], self.offsets[sentence + 1]
        kinds, all_members, size = self.kinds, self.members, end - start + 2
        windows = np.empty((size, len(self.layout)), np.int32)
        fill_windows(self.codes, start, end, self.layout, windows[1:])
        for feature in range(windows.shape[1]):
            windows[0, feature], windows[size - 1, feature] = BEFORE, AFTER
        counts = np.zeros((size, kinds.shape[1]), np.int32)
        marks, tags = np.zeros(size, np.int32), np.zeros(size, np.int32)
        agreement, morphology = np.zeros(size, np.int32), np.zeros(size, np.int32)
        n_members = 1
        for token in range(start, end):
            n_members += all_members[self.morphology[token]] + 1
        members, n_members = np.zeros(n_members, np.int32), 1
        for token in range(start, end):
            word, position = token - start + 1, self.morphology[token]
            tags[word], agreement[word], morphology[word] = self.tags[token], self.agreement[token], n_members
            marks[word + 1] = marks[word] ^ self.marks[token]
            for kind in range(kinds.shape[1]):
                counts[word + 1, kind] = counts[word, kind] + kinds[token, kind]
            for index in range(all_members[position] + 1):
                members[n_members] = all_members[position + index]
                n_members += 1
        return Words(windows, counts, marks, tags, agreement, morphology, members)


@inlined
def _distance(one: int, other: int) -> int:
    return _DISTANCE_BINS[unsigned(min(abs(one - other), len(_DISTANCE_BINS) - 1))]


@inlined
def _copy_window(values: Ints, row: int, column: int, windows: Ints, word: int, width: int) -> None:
    for feature in range(width):
        values[unsigned(row), unsigned(column + feature)] = windows[unsigned(word), feature]


@inlined
def _count_between(values: Ints, row: int, column: int, counts: Ints, one: int, other: int) -> None:
    after_first, last = unsigned(min(one, other) + 1), unsigned(max(one, other, min(one, other) + 1))
    for kind in range(counts.shape[1]):
        values[unsigned(row), unsigned(column + kind)] = min(
            counts[last, kind] - counts[after_first, kind], MOST_COUNTED
        )


@kernel
def arc_rows(words: Words, heads: Ints, modifiers: Ints, width: int, with_sets: bool, n_extra: int) -> Rows:
    """Rows with `width` window features of each end, and `n_extra` columns left for the caller."""
    windows, counts, tags = words.windows, words.counts, words.tags
    geometry = 2 * width + counts.shape[1]
    values = np.empty((len(heads), geometry + 7 + N_ARC_SETS * with_sets + n_extra), np.int32)
    n_members = room = len(words.members)
    if with_sets:
        for arc in range(len(heads)):
            room += min(abs(heads[arc] - modifiers[arc]), N_TAGS + 1)
    members = np.empty(room, np.int32)
    for index in range(n_members):
        members[index] = words.members[index]
    # [word, other]: how many words before `other` have the tag of `word`.
    alike = np.zeros((len(tags), len(tags)), np.int16)
    for word in range(1, len(tags) - 1):
        for other in range(1, len(tags) - 1):
            alike[word, other + 1] = alike[word, other] + (tags[other] == tags[word])
    for arc in range(len(heads)):
        head, modifier = heads[arc], modifiers[arc]
        first, last = unsigned(min(head, modifier) + 1), unsigned(max(head, modifier))
        direction = 2 if head == 0 else signed(modifier > head)
        _copy_window(values, arc, 0, windows, head, width)
        _copy_window(values, arc, width, windows, modifier, width)
        _count_between(values, arc, 2 * width, counts, head, modifier)
        values[arc, geometry] = min(alike[head, last] - alike[head, first], MOST_COUNTED)
        values[arc, geometry + 1] = min(alike[modifier, last] - alike[modifier, first], MOST_COUNTED)
        values[arc, geometry + 2] = direction
        values[arc, geometry + 3] = direction * N_DISTANCES + _distance(head, modifier)
        values[arc, geometry + 4] = words.agreement[head] & words.agreement[modifier]
        values[arc, geometry + 5] = words.marks[first] ^ words.marks[last]
        values[arc, geometry + 6] = (
            (windows[head, TAG] == windows[modifier, TAG])
            + 2 * (windows[head, LEMMA] == windows[modifier, LEMMA] != UNSEEN)
            + 4 * (words.agreement[head] == words.agreement[modifier])
        )
        if with_sets:
            values[arc, geometry + 7], values[arc, geometry + 8] = (
                words.morphology[head],
                words.morphology[modifier],
            )
            values[arc, geometry + 9] = position = n_members
            n_members, seen = n_members + 1, 0
            for word in range(first, last):
                if not seen >> tags[word] & 1:
                    members[n_members] = tags[word]
                    n_members, seen = n_members + 1, seen | 1 << signed(tags[word])
            members[position] = n_members - position - 1
    return Rows(values, members[:n_members])


@kernel
def sibling_rows(words: Words, graph: ArcGraph, width: int) -> Rows:
    """A fan's start stands as a sibling that is "no word", and its end as such a modifier."""
    windows, counts = words.windows, words.counts
    geometry, no_word = 3 * width + counts.shape[1], len(windows) - 1
    values = np.empty((graph.sibling_starts[-1], geometry + 4), np.int32)
    for fan in range(2, len(graph.fan_starts) - 1):
        head, side = fan // 2, fan % 2
        start, size = graph.fan_starts[fan] - 1, graph.fan_starts[fan + 1] - graph.fan_starts[fan]
        for outer in range(1, size + 2):
            modifier = graph.modifiers[graph.fan_arcs[start + outer]] if outer <= size else no_word
            far = modifier if outer <= size or side == RIGHT else 0
            for inner in range(outer):
                row = graph.sibling_starts[fan] + pair_number(inner, outer)
                sibling = graph.modifiers[graph.fan_arcs[start + inner]] if inner else no_word
                near = sibling if inner else head
                _copy_window(values, row, 0, windows, head, width)
                _copy_window(values, row, width, windows, sibling, width)
                _copy_window(values, row, 2 * width, windows, modifier, width)
                _count_between(values, row, 3 * width, counts, near, far)
                values[row, geometry] = side
                values[row, geometry + 1] = side * N_DISTANCES + _distance(head, far)
                values[row, geometry + 2] = side * N_DISTANCES + _distance(near, far)
                values[row, geometry + 3] = words.agreement[sibling] & words.agreement[modifier]
    return Rows(values, words.members)


@kernel
def grandparent_rows(words: Words, graph: ArcGraph, width: int) -> Rows:
    windows, geometry = words.windows, 3 * width
    values = np.empty((graph.grandparent_starts[-1], geometry + 4), np.int32)
    for arc in range(len(graph.heads)):
        head, modifier = graph.heads[arc], graph.modifiers[arc]
        for into in range(graph.first_into[head], graph.first_into[head + 1]):
            row, grandparent = (
                graph.grandparent_starts[arc] + into - graph.first_into[head],
                graph.heads[into],
            )
            _copy_window(values, row, 0, windows, grandparent, width)
            _copy_window(values, row, width, windows, head, width)
            _copy_window(values, row, 2 * width, windows, modifier, width)
            side, upper_side = (
                signed(modifier > head),
                2 if grandparent == 0 else signed(head > grandparent),
            )
            values[row, geometry] = 3 * side + signed(grandparent > head) + signed(grandparent > modifier)
            values[row, geometry + 1] = side * N_DISTANCES + _distance(head, modifier)
            values[row, geometry + 2] = upper_side * N_DISTANCES + _distance(grandparent, head)
            values[row, geometry + 3] = words.agreement[grandparent] & words.agreement[modifier]
    return Rows(values, words.members)


RELATIVES = ("grandparent", "previous", "next", "first_child", "last_child")
"""Of an arc's modifier in a whole tree; `previous` and `next` are its siblings."""


@kernel
def relation_rows(words: Words, tree: Ints, width: int, relative_width: int) -> Rows:
    """A row for each word's arc in a tree, given as each word's head: the arc's own, then its relatives."""
    n_words, no_word = len(tree), len(tree) + 1
    heads, modifiers = np.empty(n_words, np.int64), np.empty(n_words, np.int64)
    relatives = np.full((n_words + 2, len(RELATIVES)), no_word)
    child_tags, earlier_alike = np.zeros(n_words + 1, np.int64), np.zeros(n_words + 1, np.int64)
    for word in range(1, n_words + 1):
        head = heads[word - 1] = signed(tree[word - 1])
        modifiers[word - 1], previous = word, relatives[head, 4]
        relatives[word, 0] = tree[head - 1] if head else no_word
        relatives[word, 1], relatives[previous, 2] = previous, word
        relatives[head, 3], relatives[head, 4] = min(relatives[head, 3], word), word
        child_tags[head] |= 1 << signed(words.tags[word])
        while previous != no_word:
            earlier_alike[word] += words.tags[previous] == words.tags[word]
            previous = relatives[previous, 1]
    n_extra = len(RELATIVES) * relative_width + 3
    values, arc_members = arc_rows(words, heads, modifiers, width, n_words >= 0, n_extra)
    members = np.empty(len(arc_members) + 2 * n_words + 1, np.int32)
    for index in range(len(arc_members)):
        members[index] = arc_members[index]
    n_members, positions = len(arc_members), np.empty(n_words + 1, np.int64)
    for word in range(n_words + 1):
        positions[word], n_members = n_members, n_members + 1
        for tag in range(N_TAGS):
            if child_tags[word] >> tag & 1:
                members[n_members], n_members = tag, n_members + 1
        members[positions[word]] = n_members - positions[word] - 1
    for row in range(n_words):
        column = values.shape[1] - n_extra
        for relative in range(len(RELATIVES)):
            _copy_window(values, row, column, words.windows, relatives[row + 1, relative], relative_width)
            column += relative_width
        values[row, column] = min(earlier_alike[row + 1], MOST_COUNTED)
        values[row, column + 1], values[row, column + 2] = positions[heads[row]], positions[row + 1]
    return Rows(values, members[:n_members])
