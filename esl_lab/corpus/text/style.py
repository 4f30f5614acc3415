"""How a tokenised corpus differs from spaCy's tokens, so that its models get raw text in their own style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from esl_lab.arrays import members_of, offsets_of
from esl_lab.corpus.contents import flags_of
from esl_lab.corpus.table import Column
from esl_lab.corpus.text.portuguese import words_of_token
from esl_lab.corpus.text.tokeniser import HASHTAG, Tokeniser, Tokens, tokeniser_for

_OTHER_SPELLINGS = {
    **{"(": ["-LRB-"], ")": ["-RRB-"], "{": ["-LCB-"], "}": ["-RCB-"], "[": ["-LSB-"], "]": ["-RSB-"]},
    **{"“": ["``", '"', "«"], "”": ["''", '"', "»"], "«": ["``", '"'], "»": ["''", '"']},
    **{"‘": ["`", "'"], "—": ["--"], "–": ["--", "-"], "…": ["..."]},
}
_HYPHENATED = re.compile(r"\w-\w")


@dataclass(frozen=True)
class TokenStyle:
    """A tokeniser, and what must be done to its tokens for a model that knows these commonest words."""

    tokeniser: Tokeniser
    known: frozenset[str] = frozenset()
    splits_contractions: bool = False

    @classmethod
    def of(cls, commonest_words: Sequence[str], language: str) -> Self:
        """The style that a corpus's commonest words show."""
        known, listed = frozenset(commonest_words), " ".join(commonest_words)
        tokeniser = tokeniser_for(
            language,
            keeps_hyphens="-" not in known and bool(_HYPHENATED.search(listed)),
            keeps_hashtags="#" not in known and bool(HASHTAG.search(listed)),
        )
        has_only_parts = known >= {"de", "em", "o", "a"} and known.isdisjoint(("do", "da", "no", "na"))
        return cls(tokeniser, known, tokeniser.language == "pt" and has_only_parts)

    def split(self, tokens: Tokens) -> Tokens:
        """The tokens, with a contraction as its words if the corpus had it so."""
        if not self.splits_contractions:
            return tokens
        parts = [words_of_token(token) for token in tokens.words.values]
        part_offsets = offsets_of(list(map(len, parts)))
        chosen = members_of(part_offsets, tokens.words.codes)
        counts = np.diff(part_offsets)[tokens.words.codes]
        firsts, owners = offsets_of(counts), np.repeat(np.arange(len(tokens)), counts)
        is_first = np.diff(owners, prepend=-1) > 0
        n_after = np.array([count for own in parts for _, count in own], np.int64)[chosen]
        ends = tokens.ends[owners] - n_after
        return Tokens(
            Column.from_strings([word for own in parts for word, _ in own]).take(chosen),
            np.where(is_first, tokens.starts[owners], np.roll(ends, 1)),
            ends,
            tokens.starts_sentence[owners] & is_first,
            firsts[tokens.text_offsets],
            Column(np.where(is_first, tokens.words.codes[owners] + 1, 0), ["", *tokens.words.values]),
        )

    def respelt(self, tokens: Tokens) -> Tokens:
        """The tokens with the corpus's own brackets, quotes and apostrophes, such as `-LRB-` for `(`."""
        if not self.known:
            return tokens
        words = tokens.words
        if '"' in words.values and '"' not in self.known and not self.known.isdisjoint(("``", "«")):
            # A straight quote opens if a space is before it and none is after it.
            touches = tokens.touches_last
            quotes = np.where(~touches & np.roll(touches, -1), len(words.values), len(words.values) + 1)
            codes = np.where(flags_of(words, '"'.__eq__), quotes, words.codes)
            words = Column(codes, [*words.values, "“", "”"])
        return replace(tokens, words=words.with_values(list(map(self._known_spelling, words.values))))

    def _known_spelling(self, word: str) -> str:
        if word in self.known or (word.isascii() and word not in _OTHER_SPELLINGS):
            return word
        others = _OTHER_SPELLINGS.get(word) or [word.replace("’", "'")]
        return next((other for other in others if other in self.known), word)
