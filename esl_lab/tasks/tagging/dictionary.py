"""The attribute `word.tags`: the tags that a word had in the training data.

It lets a tagger look ahead by class, not only by word. A training token is described by the other folds
alone, so that rare words look as unknown in training as they will in use.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.table import Column, normalised

SUFFIX = ".tags"
_UNKNOWN = "<unknown>"
_FOLDS = 10
_MOST_TAGS = 3
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class TagDictionary:
    classes: dict[str, str]
    """For each lowercased word, its commonest tags, commonest first."""

    @classmethod
    def learn(cls, words: Column, tags: Ints, names: Sequence[str]) -> tuple["TagDictionary", Column]:
        """The dictionary, and each token's class as the other folds see it. Negative tags are unknown."""
        words, is_known = _folded(words), tags >= 0
        keys = words.codes.astype(np.int64) * len(names) + tags * is_known
        pairs, pair_of = np.unique(keys, return_inverse=True)
        counts = np.bincount(pair_of[is_known], minlength=len(pairs))
        held_out = []
        for fold in np.array_split(np.arange(len(tags)), _FOLDS):
            rest = counts - np.bincount(pair_of[fold[is_known[fold]]], minlength=len(pairs))
            classes = _classes(pairs, rest, len(words.values), names)
            held_out.append(Column(classes.codes[words.codes[fold]], classes.values))
        whole = _classes(pairs, counts, len(words.values), names)
        return cls(dict(zip(words.values, whole.strings(), strict=True))), Column.concat(held_out)

    def extended(self, words: Column, tags: Ints, names: Sequence[str]) -> tuple["TagDictionary", Column]:
        """As `learn`, but the words of this dictionary keep their classes."""
        learned, held_out = self.learn(words, tags, names)
        earlier = self.describe(words)
        both = Column.concat([earlier, held_out])
        is_new = np.array([value == _UNKNOWN for value in earlier.values])[earlier.codes]
        classes = Column(np.where(is_new, both.codes[len(tags) :], both.codes[: len(tags)]), both.values)
        return TagDictionary(learned.classes | self.classes), classes

    def describe(self, words: Column) -> Column:
        lowered = map(str.lower, normalised(words.values))
        return words.with_values(list(map(self.classes.get, lowered, repeat(_UNKNOWN))))

    def to_state(self) -> dict[str, Any]:
        return {"words": list(self.classes), "classes": list(self.classes.values())}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "TagDictionary":
        return cls(dict(zip(state["words"], map(str, state["classes"]), strict=True)))


def _folded(words: Column) -> Column:
    return words.with_values([word.lower() for word in normalised(words.values)])


def _classes(pairs: Ints, counts: Ints, n_words: int, names: Sequence[str]) -> Column:
    """Each word's class, from the counts of its sorted (word, tag) pairs."""
    words, tags = np.divmod(pairs, len(names))
    kept = np.flatnonzero((counts > 0) & (counts >= _LEAST_SHARE * np.bincount(words, counts)[words]))
    kept = kept[np.argsort(words[kept] * (counts.max() + 1) - counts[kept], kind="stable")]
    ranks = np.arange(len(kept)) - np.searchsorted(words[kept], words[kept])
    shape = (len(names) + 1,) * _MOST_TAGS
    ranked = np.zeros((_MOST_TAGS, n_words), np.int64)
    ranked[ranks[ranks < _MOST_TAGS], words[kept[ranks < _MOST_TAGS]]] = tags[kept[ranks < _MOST_TAGS]] + 1
    distinct, codes = np.unique(np.ravel_multi_index(tuple(ranked), shape), return_inverse=True)
    members = np.column_stack(np.unravel_index(distinct, shape)).tolist()
    spelt = ["|".join(names[tag - 1] for tag in row if tag) or _UNKNOWN for row in members]
    return Column(codes.astype(np.int32), []).with_values(spelt)
