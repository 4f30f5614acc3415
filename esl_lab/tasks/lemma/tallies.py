"""Strings for compiled code, and counts that are looked up by a string or a piece of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints, offsets_of
from esl_lab.compiled.kernels import kernel, signed
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import KeyTable, look_up, mixed


class Strings(NamedTuple):
    letters: Ints
    """The code points of all the strings, one after another."""
    offsets: Ints


def strings_of(strings: Sequence[str]) -> Strings:
    letters = np.frombuffer(bytearray("".join(strings), "utf-32-le", "surrogatepass"), np.int32)
    return Strings(letters, offsets_of(list(map(len, strings))))


@kernel
def letters_of(strings: Strings, number: int) -> Ints:
    return strings.letters[strings.offsets[number] : strings.offsets[number + 1]]


@kernel
def key_of(letters: Ints) -> np.uint64:
    key = mixed(-2, len(letters))
    for place in range(len(letters)):
        key += mixed(place, letters[place])
    return key


@kernel
def keys_of(letters: Ints, starts: Ints, ends: Ints) -> Ints:
    keys = np.empty(len(starts), np.uint64)
    for index in range(len(keys)):
        keys[index] = key_of(letters[starts[index] : ends[index]])
    return keys


class Tally(Struct):
    """For each string, a group of the items that were seen with it, the most frequent first.

    Group 0 is empty, and is that of every other string.
    """

    table: KeyTable
    offsets: Ints
    items: Ints
    counts: Ints
    totals: Ints

    @classmethod
    def of(cls, keys: Ints, items: Ints, counts: Ints) -> "Tally":
        """From observations, each a string's key, an item and a count, which may be 0."""
        keys, items, counts = keys[counts > 0], items[counts > 0], counts[counts > 0]
        distinct, groups = np.unique(keys, return_inverse=True)
        n_items = items.max(initial=0) + 1
        pairs, which = np.unique((groups + 1) * n_items + items, return_inverse=True)
        groups, items = np.divmod(pairs, n_items)
        counts = np.bincount(which, counts).astype(np.int64)
        order = np.argsort(groups * (counts.max(initial=0) + 1) - counts, kind="stable")
        return cls(
            KeyTable.of(distinct, np.arange(1, len(distinct) + 1)),
            offsets_of(np.bincount(groups, minlength=1)),
            items[order],
            counts[order],
            np.bincount(groups, counts, minlength=1).astype(np.int64),
        )

    @kernel
    def group_of(self, letters: Ints) -> int:
        return signed(look_up(self.table.words, key_of(letters)))

    @kernel
    def places_of(self, group: int) -> range:
        """Where a group is in `items` and `counts`."""
        return range(self.offsets[group], self.offsets[group + 1])

    @kernel
    def count_of(self, group: int, item: int) -> int:
        for place in self.places_of(group):
            if self.items[place] == item:
                return self.counts[place]
        return 0

    @kernel
    def commonest(self, letters: Ints) -> int:
        """The string's most frequent item, or -1."""
        group = self.group_of(letters)
        return self.items[self.offsets[group]] if group else -1
