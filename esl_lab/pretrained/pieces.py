"""From a corpus's words to the pieces that an encoder reads, and from long sentences to windows."""

from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from esl_lab.arrays import Ints, members_of, offsets_of
from esl_lab.corpus.table import Column, normalised

# Encoders learned from ordinary text, which has none of the Penn Treebank's spellings.
_PENN_WORDS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "`": "'",
}


def plain_spelling(word: str) -> str:
    """A word of the Penn Treebank as ordinary text spells it."""
    return _PENN_WORDS.get(word, word).replace("\\/", "/").replace("\\*", "*")


def plain_words(words: Column) -> Column:
    """The words as an encoder is given them."""
    plain = map(plain_spelling, words.values)
    # Half an emoji, which JSON can hold, would stop the tokeniser.
    return words.with_values(normalised([word.encode(errors="replace").decode() for word in plain]))


@dataclass(frozen=True)
class Pieces:
    """The pieces of each distinct word. A word is cut in the same way wherever it stands."""

    ids: Ints
    offsets: Ints

    @classmethod
    def of(cls, words: list[str], tokeniser: Any) -> "Pieces":
        cut = tokeniser(
            [[word] for word in words], is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        # A tokeniser drops some words whole, such as a soft hyphen, and each still needs a vector.
        unknown = [tokeniser.unk_token_id or 0]
        of_words = [ids or unknown for ids in cut["input_ids"]]
        return cls(np.fromiter(chain.from_iterable(of_words), np.int64), offsets_of(list(map(len, of_words))))

    def counts(self, codes: Ints) -> Ints:
        return self.offsets[codes + 1] - self.offsets[codes]

    def ids_of(self, codes: Ints) -> Ints:
        return self.ids[members_of(self.offsets, codes)]


@dataclass(frozen=True)
class Window:
    """The pieces from `start` to `end` are read together, and give their vectors to those in `kept`."""

    start: int
    end: int
    kept: range


def windows_over(start: int, end: int, size: int) -> list[Window]:
    """Windows that overlap by at least a quarter. Each piece is kept where it has the most context."""
    if end - start <= size:
        return [Window(start, end, range(start, end))]
    starts = [*range(start, end - size, size - size // 4), end - size]
    cuts = [start, *((earlier + size + later) // 2 for earlier, later in pairwise(starts)), end]
    return [
        Window(first, first + size, range(*kept)) for first, kept in zip(starts, pairwise(cuts), strict=True)
    ]
