"""The rows of arcs, siblings, grandparents and relations. `columns.py` declares their columns."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import inlined, kernel, signed, unsigned
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.arc_graph import RIGHT, ArcGraph, pair_number
from esl_lab.features.rows import FIRST_POSITION, Rows
from esl_lab.tasks.lexicon import AFTER, BEFORE, UNSEEN
from esl_lab.tasks.parsing.columns import (
    ARC,
    ARC_SETS,
    ARC_WORDS,
    GRANDPARENT,
    GRANDPARENT_WORDS,
    RELATION,
    RELATIVES,
    SIBLING,
    SIBLING_WORDS,
    WINDOW,
)
from esl_lab.tasks.parsing.triple_beam import NO_ROW, RowNumbers
from esl_lab.tasks.windows import fill_windows

DIRECTIONS = ("left", "right", "root")
_FROM_ROOT = DIRECTIONS.index("root")
MOST_COUNTED = 3
DISTANCE_LIMITS = (1, 2, 3, 4, 5, 7, 10, 15)
"""The longest distance in each bin but the last."""
N_DISTANCES = len(DISTANCE_LIMITS) + 1
_DISTANCE_BINS = np.searchsorted(DISTANCE_LIMITS, np.arange(DISTANCE_LIMITS[-1] + 2))
N_TAGS = 63
"""Rarer tags share the last of this many codes, so that a set of tags fits in one integer."""
PUNCTUATION = 0
"""The first of the kinds of word that are counted."""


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
def distance_bin(one: int, other: int) -> int:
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
    between = len(ARC_WORDS) * width
    own = between + counts.shape[1]
    sets = own + len(ARC)
    n_columns = sets + len(ARC_SETS) if with_sets else sets
    values = np.empty((len(heads), n_columns + n_extra), np.int32)
    n_members = capacity = len(words.members)
    if with_sets:
        for arc in range(len(heads)):
            capacity += min(abs(heads[arc] - modifiers[arc]), N_TAGS + 1)
    members = np.empty(capacity, np.int32)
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
        direction = _FROM_ROOT if head == 0 else signed(modifier > head)
        _copy_window(values, arc, ARC_WORDS.head * width, windows, head, width)
        _copy_window(values, arc, ARC_WORDS.mod * width, windows, modifier, width)
        _count_between(values, arc, between, counts, head, modifier)
        values[arc, own + ARC.like_head] = min(alike[head, last] - alike[head, first], MOST_COUNTED)
        values[arc, own + ARC.like_mod] = min(alike[modifier, last] - alike[modifier, first], MOST_COUNTED)
        values[arc, own + ARC.direction] = direction
        values[arc, own + ARC.distance] = direction * N_DISTANCES + distance_bin(head, modifier)
        values[arc, own + ARC.agreement] = words.agreement[head] & words.agreement[modifier]
        values[arc, own + ARC.unpaired] = words.marks[first] ^ words.marks[last]
        values[arc, own + ARC.likeness] = (
            (windows[head, WINDOW.tag] == windows[modifier, WINDOW.tag])
            + 2 * (windows[head, WINDOW.lemma] == windows[modifier, WINDOW.lemma] != UNSEEN)
            + 4 * (words.agreement[head] == words.agreement[modifier])
        )
        if with_sets:
            values[arc, sets + ARC_SETS.head_morph] = words.morphology[head]
            values[arc, sets + ARC_SETS.mod_morph] = words.morphology[modifier]
            values[arc, sets + ARC_SETS.between_tags] = position = n_members
            n_members, seen = n_members + 1, 0
            for word in range(first, last):
                if not seen >> tags[word] & 1:
                    members[n_members] = tags[word]
                    n_members, seen = n_members + 1, seen | 1 << signed(tags[word])
            members[position] = n_members - position - 1
    return Rows(values, members[:n_members])


@kernel
def sibling_rows(words: Words, graph: ArcGraph, width: int, wanted: RowNumbers) -> Rows:
    """A fan's start stands as a sibling that is "no word", and its end as such a modifier."""
    windows, counts = words.windows, words.counts
    between, no_word = len(SIBLING_WORDS) * width, len(windows) - 1
    own = between + counts.shape[1]
    values = np.empty((wanted.n_rows, own + len(SIBLING)), np.int32)
    for fan in range(2, len(graph.fan_starts) - 1):
        head, side = fan // 2, fan % 2
        start, size = graph.fan_starts[fan] - 1, graph.fan_starts[fan + 1] - graph.fan_starts[fan]
        for outer in range(1, size + 2):
            modifier = graph.modifiers[graph.fan_arcs[start + outer]] if outer <= size else no_word
            far = modifier if outer <= size or side == RIGHT else 0
            for inner in range(outer):
                row = wanted.of_parts[graph.sibling_starts[fan] + pair_number(inner, outer)]
                if row == NO_ROW:
                    continue
                sibling = graph.modifiers[graph.fan_arcs[start + inner]] if inner else no_word
                near = sibling if inner else head
                _copy_window(values, row, SIBLING_WORDS.head * width, windows, head, width)
                _copy_window(values, row, SIBLING_WORDS.sibling * width, windows, sibling, width)
                _copy_window(values, row, SIBLING_WORDS.mod * width, windows, modifier, width)
                _count_between(values, row, between, counts, near, far)
                values[row, own + SIBLING.direction] = side
                values[row, own + SIBLING.distance] = side * N_DISTANCES + distance_bin(head, far)
                values[row, own + SIBLING.gap] = side * N_DISTANCES + distance_bin(near, far)
                values[row, own + SIBLING.agreement] = words.agreement[sibling] & words.agreement[modifier]
    return Rows(values, words.members)


@kernel
def grandparent_rows(words: Words, graph: ArcGraph, width: int, wanted: RowNumbers) -> Rows:
    windows, own = words.windows, len(GRANDPARENT_WORDS) * width
    values = np.empty((wanted.n_rows, own + len(GRANDPARENT)), np.int32)
    for arc in range(len(graph.heads)):
        head, modifier = graph.heads[arc], graph.modifiers[arc]
        for into in range(graph.first_into[head], graph.first_into[head + 1]):
            row = wanted.of_parts[graph.grandparent_starts[arc] + into - graph.first_into[head]]
            if row == NO_ROW:
                continue
            grandparent = graph.heads[into]
            _copy_window(values, row, GRANDPARENT_WORDS.grandparent * width, windows, grandparent, width)
            _copy_window(values, row, GRANDPARENT_WORDS.head * width, windows, head, width)
            _copy_window(values, row, GRANDPARENT_WORDS.mod * width, windows, modifier, width)
            side = signed(modifier > head)
            upper_side = _FROM_ROOT if grandparent == 0 else signed(head > grandparent)
            order = 3 * side + signed(grandparent > head) + signed(grandparent > modifier)
            head_distance = upper_side * N_DISTANCES + distance_bin(grandparent, head)
            agreement = words.agreement[grandparent] & words.agreement[modifier]
            values[row, own + GRANDPARENT.order] = order
            values[row, own + GRANDPARENT.distance] = side * N_DISTANCES + distance_bin(head, modifier)
            values[row, own + GRANDPARENT.head_distance] = head_distance
            values[row, own + GRANDPARENT.agreement] = agreement
    return Rows(values, words.members)


@kernel
def relation_rows(words: Words, tree: Ints, width: int, relative_width: int) -> Rows:
    """A row for each word's arc in a tree, given as each word's head: the arc's own, then its relatives."""
    n_words, no_word = len(tree), len(tree) + 1
    heads, modifiers = np.empty(n_words, np.int64), np.empty(n_words, np.int64)
    relatives = np.full((n_words + 2, len(RELATIVES)), no_word)
    child_tags, earlier_alike = np.zeros(n_words + 1, np.int64), np.zeros(n_words + 1, np.int64)
    for word in range(1, n_words + 1):
        head = heads[word - 1] = signed(tree[word - 1])
        modifiers[word - 1], previous = word, relatives[head, RELATIVES.last_child]
        relatives[word, RELATIVES.grandparent] = tree[head - 1] if head else no_word
        relatives[word, RELATIVES.previous] = previous
        relatives[previous, RELATIVES.next] = word
        relatives[head, RELATIVES.first_child] = min(relatives[head, RELATIVES.first_child], word)
        relatives[head, RELATIVES.last_child] = word
        child_tags[head] |= 1 << signed(words.tags[word])
        while previous != no_word:
            earlier_alike[word] += words.tags[previous] == words.tags[word]
            previous = relatives[previous, RELATIVES.previous]
    n_extra = len(RELATIVES) * relative_width + len(RELATION)
    # numba would compile `arc_rows` a second time for the literal `True`.
    with_sets = n_words >= 0
    values, arc_members = arc_rows(words, heads, modifiers, width, with_sets, n_extra)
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
        values[row, column + RELATION.earlier_alike] = min(earlier_alike[row + 1], MOST_COUNTED)
        values[row, column + RELATION.head_children] = positions[heads[row]]
        values[row, column + RELATION.mod_children] = positions[row + 1]
    return Rows(values, members[:n_members])


@kernel
def with_vectors(rows: Rows, heads: Ints, modifiers: Ints, first_token: int) -> Rows:
    """A sentence's arcs with a last column for the vector of each of `ArcWords`. The root has no token."""
    width, before_first = rows.values.shape[1], FIRST_POSITION + first_token - 1
    values = np.empty((len(heads), width + len(ARC_WORDS)), np.int32)
    for arc in range(len(heads)):
        for column in range(width):
            values[arc, column] = rows.values[arc, column]
        values[arc, width + ARC_WORDS.head] = before_first + heads[arc] if heads[arc] else BEFORE
        values[arc, width + ARC_WORDS.mod] = before_first + modifiers[arc]
    return Rows(values, rows.members)
