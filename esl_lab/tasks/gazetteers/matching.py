"""Finding a gazetteer's entries in a corpus, by longest match."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints, positions_in
from esl_lab.corpus.table import Column, normalised

ABSENT = "_"
_PLACES = ("", "B-", "I-", "E-")
_PIECE = re.compile(r"\w+|\S")


def lowered(text: str) -> str:
    """Python would lower a Turkish `İ` to `i` and a combining dot, which no text in lower case has."""
    return text.replace("İ", "i").lower()


def _in_pieces(text: str) -> str:
    """Tokenisers disagree about punctuation, so `Coca-Cola` and `Coca - Cola` both become the latter."""
    return " ".join(_PIECE.findall(text))


def _column_values(values: Iterable[str]) -> list[str]:
    """`ABSENT`, and then each value at each of its places in a phrase."""
    return [ABSENT] + [place + value for value in values for place in _PLACES]


class Matches(NamedTuple):
    """Stretches of tokens that do not overlap, each with the entry that it spells."""

    starts: Ints
    ends: Ints
    entries: Column


@dataclass(frozen=True)
class Gazetteer:
    entries: Mapping[str, str]
    """Each entry's value. An entry in lower case matches text in any case."""
    has_phrases: bool = True
    """Otherwise an entry matches only a single token with the same spelling, as Brown clusters need."""

    @property
    def possible_values(self) -> list[str]:
        """All that `column` may hold."""
        return _column_values(sorted(set(self.entries.values())))

    def column(self, words: Column, offsets: Ints) -> Column:
        """Each token's value. The tokens of a phrase get it as `B-city`, `I-city` and `E-city`."""
        starts, ends, entries = self.matches(words, offsets)
        values = entries.with_values([self.entries[entry] for entry in entries.values])
        codes = np.zeros(len(words.codes), np.int32)
        firsts = 1 + len(_PLACES) * values.codes
        codes[positions_in(starts, ends)] = np.repeat(firsts + _PLACES.index("I-"), ends - starts)
        codes[ends - 1] = firsts + _PLACES.index("E-")
        codes[starts] = firsts + np.where(ends - starts > 1, _PLACES.index("B-"), _PLACES.index(""))
        return Column(codes, []).with_values(_column_values(values.values)).take(np.arange(len(codes)))

    def matches(self, words: Column, offsets: Ints) -> Matches:
        """Reading from the left, the longest entry that starts at each token that is still free."""
        lengths, entries = self._longest_at_each_token(words, offsets)
        is_kept = lengths > 0
        for start in np.flatnonzero(lengths > 1).tolist():
            if is_kept[start]:
                is_kept[start + 1 : start + lengths[start]] = False
        starts = np.flatnonzero(is_kept)
        return Matches(starts, starts + lengths[starts], entries.take(starts))

    def _longest_at_each_token(self, words: Column, offsets: Ints) -> tuple[Ints, Column]:
        """All stretches grow by a token at a time, for as long as some entry starts as they do."""
        spellings = normalised(words.values)
        if self.has_phrases:
            spellings = list(map(_in_pieces, spellings))
        lengths, codes = np.zeros(len(words.codes), np.int64), np.zeros(len(words.codes), np.int32)
        entries = [""]
        sentence_ends = np.repeat(offsets[1:], np.diff(offsets))
        starts, stretches, length = np.arange(len(words.codes)), Column(words.codes, spellings), 1
        while len(starts):
            found = [self._entry_for(text) for text in stretches.values]
            is_entry = np.array([entry is not None for entry in found])[stretches.codes]
            lengths[starts[is_entry]] = length
            codes[starts[is_entry]] = len(entries) + stretches.codes[is_entry]
            entries += [entry or "" for entry in found]

            can_grow = np.array([lowered(text) in self._beginnings for text in stretches.values])
            grows = can_grow[stretches.codes] & (starts + length < sentence_ends[starts])
            starts = starts[grows]
            pairs = stretches.codes[grows].astype(np.int64) * len(spellings) + words.codes[starts + length]
            distinct, pair_codes = np.unique(pairs, return_inverse=True)
            texts = [
                f"{stretches.values[earlier]} {spellings[word]}"
                for earlier, word in zip(*np.divmod(distinct, len(spellings)), strict=True)
            ]
            stretches, length = Column(pair_codes, texts), length + 1
        return lengths, Column(codes, []).with_values(entries)

    def _entry_for(self, text: str) -> str | None:
        return self._index.get(text) or self._index.get(lowered(text))

    @cached_property
    def _index(self) -> dict[str, str]:
        """The entry that each spelling stands for."""
        # An entry that Python has lowered has the combining dot that `lowered` leaves out.
        spellings = {entry.replace("i\N{COMBINING DOT ABOVE}", "i"): entry for entry in self.entries}
        spellings |= {entry: entry for entry in self.entries}
        if not self.has_phrases:
            return spellings
        exact = {_in_pieces(spelling): entry for spelling, entry in spellings.items()}
        # A headline in capitals has no case to compare.
        return {text.upper(): entry for text, entry in exact.items() if not text.islower()} | exact

    @cached_property
    def _beginnings(self) -> set[str]:
        """In lower case, each text that a longer entry starts with."""
        if not self.has_phrases:
            return set()
        texts = {lowered(text) for text in self._index if " " in text}
        return {text[: space.start()] for text in texts for space in re.finditer(" ", text)}
