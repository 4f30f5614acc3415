"""What a model remembers of each column that it read in training, so that it can tell another from it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from esl_lab.arrays import Flags, owners_of
from esl_lab.corpus.contents import BLANKS, flags_of, holds_ids, share_of
from esl_lab.corpus.table import Column, Corpus

_MOST_VALUES = 500
_FEW_TAGS = 100
_LEAST_SENTENCES = 3


@dataclass(frozen=True)
class Profile:
    """Each test allows for chance, so that a short input is refused only for a plain fault."""

    values: list[str]
    """The commonest values, commonest first."""
    coverage: float
    """The share of the training tokens that had one of them."""
    novelty: float
    """The share of new text that may have other values: near 0 for a tag set, and near 1 for lemmas."""
    is_steady: bool
    """Whether the value hardly ever changed within a sentence."""
    commonest_share: float
    blank_share: float
    blank_sentences: float
    """The share of the tokens that were in sentences which left the column wholly blank."""
    longest_blank: int
    """The most tokens in a row that left it blank."""
    has_ids: bool

    @classmethod
    def learn(cls, column: Column, words: Column, corpus: Corpus) -> "Profile":
        counts = np.bincount(column.codes, minlength=len(column.values))
        commonest = np.argsort(-counts, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(counts))]
        coverage = counts[commonest].sum() / corpus.n_tokens
        # Values that occur once estimate the unseen ones. A small vocabulary shows too little of any tag set.
        once = np.count_nonzero(counts == 1) / corpus.n_tokens
        novelty = max(once + 1 - coverage, len(column.values) / len(words.values))
        # What holds for a whole sentence, such as its speaker, may well be new in every new document.
        is_step = np.diff(owners_of(corpus.offsets)) == 0
        is_steady = np.count_nonzero(np.diff(column.codes)[is_step]) < 0.01 * np.count_nonzero(is_step)
        is_blank = flags_of(column, BLANKS.__contains__)
        gaps = np.diff(np.flatnonzero(np.concatenate(([True], ~is_blank, [True])))) - 1
        return cls(
            values=[column.values[code] for code in commonest.tolist()],
            coverage=float(coverage),
            novelty=1.0 if is_steady else min(float(novelty), 1.0),
            is_steady=bool(is_steady),
            commonest_share=float(counts.max() / corpus.n_tokens),
            blank_share=float(is_blank.mean()),
            blank_sentences=_n_in_blank_sentences(is_blank, corpus) / corpus.n_tokens,
            longest_blank=int(gaps.max()),
            has_ids=bool(holds_ids(column, corpus, is_leading=True)),
        )

    def to_state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Profile":
        return cls(**state)

    def merged(self, newer: "Profile") -> "Profile":
        """The profile of a model that has also learned from a second corpus, and takes either's column."""
        return replace(
            self,
            values=list(dict.fromkeys(self.values + newer.values)),
            coverage=min(self.coverage, newer.coverage),
            blank_share=max(self.blank_share, newer.blank_share),
            blank_sentences=max(self.blank_sentences, newer.blank_sentences),
            longest_blank=max(self.longest_blank, newer.longest_blank),
            has_ids=self.has_ids or newer.has_ids,
        )

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def _known_and_filled(self) -> frozenset[str]:
        return self.known - BLANKS

    def knows_all_of(self, column: Column) -> bool:
        """Whether every value of the column is a known one, and none is blank."""
        return self._known_and_filled.issuperset(column.values)

    def share_known(self, column: Column) -> float:
        """The share of the tokens whose value was among the commonest in training."""
        return 1.0 if self.known.issuperset(column.values) else share_of(column, self.known.__contains__)

    def resembles(self, column: Column) -> bool:
        """Whether the column has enough of the known values to pass for this one."""
        return self.share_known(column) >= self.coverage / 2

    def misfit(self, column: Column, words: Column, corpus: Corpus) -> str | None:
        """How the column differs from the one in training, as words that follow its name, if it does."""
        is_constant = len(column.values) == 1
        if self.commonest_share == 1 or (not is_constant and self.knows_all_of(column)):
            return None
        if not BLANKS.isdisjoint(column.values) and (blanks := self._too_blank(column, words, corpus)):
            return blanks
        should_vary = self.commonest_share < 0.6 and not self.is_steady
        if is_constant and should_vary and len(corpus) >= 20 and len(words.values) >= 100:
            return f"is {column.values[0]!r} for every token"
        if self.is_other_tag_set(column, 0.25 if len(self.values) <= _FEW_TAGS else 0.5):
            return f"holds {examples_of(column, self.known)}"
        return None

    def is_other_tag_set(self, column: Column, tolerance: float) -> bool:
        """Whether unknown values take a share that is too large for a new domain, and for chance."""
        if self.novelty >= 0.5:
            return False
        limit, n_tokens = min(tolerance + 3 * self.novelty, 0.8), len(column.codes)
        return (1 - self.share_known(column)) * n_tokens > limit * n_tokens + 1.2 * sqrt(n_tokens)

    def _too_blank(self, column: Column, words: Column, corpus: Corpus) -> str | None:
        n_tokens, is_blank = corpus.n_tokens, flags_of(column, BLANKS.__contains__)
        if column is not words:
            # A dash is its own lemma, and in some tag sets its own tag.
            is_blank &= flags_of(words, lambda word: word not in BLANKS) | (column.values == ["_"])
        n_blank = int(np.count_nonzero(is_blank))
        chance = 1.2 * sqrt(n_tokens)
        if self.blank_share < 0.05:
            limit = 0.5 if column is words else 0.15
            is_too_blank = n_blank > limit * n_tokens + (chance if n_blank == n_tokens else 3 * chance)
        elif len(corpus) < _LEAST_SENTENCES:
            is_too_blank = False
        else:
            # Such a column is often blank, so only whole sentences or long stretches without it tell.
            limit = 0.2 + 2 * self.blank_sentences
            is_too_blank = _n_in_blank_sentences(is_blank, corpus) > limit * n_tokens + 4 * chance
            is_too_blank |= n_blank == n_tokens > max(10 * self.longest_blank, 200)
        if not is_too_blank:
            return None
        share = "all" if n_blank == n_tokens else f"{100 * n_blank // n_tokens}%"
        return f"is blank for {share} of its tokens, against {self.blank_share:.0%} in training"


def examples_of(column: Column, leaving_out: frozenset[str] = frozenset()) -> str:
    """A few of the column's commonest values, for a message."""
    order = np.argsort(-np.bincount(column.codes), kind="stable").tolist()
    values = [column.values[code] for code in order if column.values[code] not in leaving_out]
    return ", ".join(repr(value[:30]) for value in values[:3])


def _n_in_blank_sentences(is_blank: Flags, corpus: Corpus) -> int:
    n_filled = np.diff(np.concatenate(([0], np.cumsum(~is_blank)))[corpus.offsets])
    return int(np.diff(corpus.offsets)[n_filled == 0].sum())
