"""A tagger some of whose input columns hold sets, such as all of a word's n-grams.

It serves `SequenceTagger`, whose users bring their own features. A token's code in such a column is the
position of its set among the rows' `members`, which `token_rows` finds below the tokens' codes.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, count, repeat
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from esl_lab import plugins
from esl_lab.arrays import Ints, offsets_of, owners_of, positions_in
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.rows import MAX_SET_SIZE, Family, Rows, TrainingRows
from esl_lab.learners.training import Training
from esl_lab.tasks.settings import Names
from esl_lab.tasks.tagging.partial import KnownTags
from esl_lab.tasks.tagging.pos import PosTask
from esl_lab.tasks.tagging.task import TaggingSettings
from esl_lab.validation import merge

SEPARATOR = "\x1f"
"""It stands between the members of a set in a column's string."""
# The codes for "before the sentence" and "after it" are 0 and 1, so those positions hold empty sets.
_SETS_OUTSIDE = np.zeros(2, np.int32)


class SetTaggingSettings(TaggingSettings):
    sets: Names = Field(min_length=1)
    """The input columns that hold sets."""


@plugins.task
class SetTaggingTask(PosTask):
    name = "pos_with_sets"
    settings_class = SetTaggingSettings
    # Dropout would hide a whole set at once, and that may be nearly all that a token has.
    defaults: ClassVar = {
        kind: merge(own, {"learner": {"dropout": 0}}) for kind, own in PosTask.defaults.items()
    }
    can_continue = False
    settings: SetTaggingSettings
    members: dict[str, dict[str, int]]
    """For each column of sets, the code of each member that was seen in training."""

    def encode_training(self, train: Corpus, training: Training) -> tuple[KnownTags, Ints]:
        gold, codes = super().encode_training(self._without_sets(train), training)
        self.members = {}
        for name in self.settings.sets:
            if name not in self.lexicon.values:
                raise SettingsError("basic_features", f"it must have {name!r}, which holds sets")
            sets = (value.split(SEPARATOR) for value in train[name].values if value)
            self.members[name] = dict(zip(dict.fromkeys(chain.from_iterable(sets)), count()))
        return gold, self._with_sets(codes, train)

    def encode(self, corpus: Corpus) -> Ints:
        return self._with_sets(super().encode(self._without_sets(corpus)), corpus)

    def _without_sets(self, corpus: Corpus) -> Corpus:
        """The lexicon is spared the sets' strings, of which there may be one for each token."""
        blank = Column(np.zeros(corpus.n_tokens, np.int32), [""])
        return corpus.with_columns(dict.fromkeys(self.settings.sets, blank))

    def _with_sets(self, codes: Ints, corpus: Corpus) -> Ints:
        """The codes with each set's position, and with the sets themselves in further rows."""
        blocks = [_SETS_OUTSIDE]
        for name, known in self.members.items():
            positions, members = _packed(corpus[name].values, known)
            codes[:, self.lexicon.position(name)] = sum(map(len, blocks)) + positions[corpus[name].codes]
            blocks.append(members)
        width = codes.shape[1]
        padding = np.zeros(-sum(map(len, blocks)) % width, np.int32)
        return np.concatenate([codes.ravel(), *blocks, padding]).reshape(-1, width)

    def generator(
        self,
        family: Family,
        rows: TrainingRows,
        training: Training,
        features: FeatureGenerator | None = None,
        sample: TrainingRows | None = None,
    ) -> Generator:
        """EFG joins many blocks of rows, and each would otherwise bring the sets of the whole corpus."""

        def rows_of(sentences: Ints) -> tuple[Rows, Ints]:
            block, classes = rows.rows_of(sentences)
            return _with_own_sets(block, family), classes

        return super().generator(family, replace(rows, rows_of=rows_of), training, features, sample)

    def families(self) -> list[Family]:
        tokens, pairs = super().families()
        features = list(tokens.features)
        for number, (name, _) in enumerate(self.window):
            if name in self.members:
                features[number] = replace(features[number], values=list(self.members[name]), is_set=True)
        return [replace(tokens, features=features), pairs]

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"members": [(name, list(own)) for name, own in self.members.items()]}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.members = {name: dict(zip(own, count())) for name, own in state["members"]}


def _with_own_sets(rows: Rows, family: Family) -> Rows:
    """The same rows, whose `members` hold only the sets that they point to."""
    starts = rows.values[:, family.set_flags].ravel()
    ends = starts + 1 + rows.members[starts]
    values = rows.values.copy()
    values[:, family.set_flags] = offsets_of(ends - starts)[:-1].reshape(-1, family.set_flags.sum())
    return Rows(values, rows.members[positions_in(starts, ends)])


def _packed(sets: list[str], known: Mapping[str, int]) -> tuple[Ints, Ints]:
    """As `pack_sets`, for very many sets that are strings. Members that are not known are left out."""
    split = (value.split(SEPARATOR) for value in sets)
    codes = np.fromiter(map(known.get, chain.from_iterable(split), repeat(-1)), np.int64)
    owners = owners_of(offsets_of([value.count(SEPARATOR) + 1 for value in sets]))
    # Sorted pairs of a set and a member show any member that is listed twice.
    pairs = np.sort((owners * np.int64(len(known)) + codes)[codes >= 0])
    owners, codes = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(len(known), 1))
    sizes = np.bincount(owners, minlength=len(sets))
    if sizes.max(initial=0) > MAX_SET_SIZE:
        raise EslError(f"a token has {sizes.max():,} features in one set, over the limit of {MAX_SET_SIZE:,}")
    starts = offsets_of(sizes)[:-1]
    return starts + np.arange(len(sets)), np.insert(codes, starts, sizes).astype(np.int32)
