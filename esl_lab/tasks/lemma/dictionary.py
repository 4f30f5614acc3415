"""The words and lemmas of the training data, and the candidates that they give any word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Ints, checked, offsets_of, owners_of, positions_in
from esl_lab.corpus.table import Column
from esl_lab.features.rows import BasicFeature
from esl_lab.tasks.lemma.candidates import (
    BLIND_CUTS,
    LONGEST_AFFIX,
    SUFFIX_LENGTH,
    Features,
    Proposer,
    feature_values,
)
from esl_lab.tasks.lemma.rules import CASES, COMPOUND, Edit, bare, case_of, edits_between, new_lemma
from esl_lab.tasks.lemma.tallies import Strings, Tally, keys_of, strings_of

# An edit is counted under prefixes and suffixes up to these lengths, and under its cut and one more letter.
_USUAL_PREFIX, _USUAL_SUFFIX = 3, 6
# Rarer start edits and cases are mostly slips.
_LEAST_START_COUNT, _LEAST_CASE_SHARE = 3, 0.03


class Entries(NamedTuple):
    """Each distinct pair of a word and its lemma, with its two edits, all by number."""

    words: Ints
    lemmas: Ints
    starts: Ints
    ends: Ints


class Candidates(NamedTuple):
    """The candidate lemmas of some distinct words."""

    words: Sequence[str]
    offsets: Ints
    """The first candidate of each word, and the number of candidates."""
    features: Ints
    """A row of `Features` for each candidate."""

    def column(self, feature: str) -> Ints:
        return self.features[:, Features._fields.index(feature)]


@dataclass(frozen=True, eq=False)
class Dictionary:
    words: list[str]
    lemmas: list[str]
    edits: list[Edit]
    """They start with the `BLIND_CUTS`."""
    entries: Entries
    counts: Ints
    """Each entry's number of tokens."""

    @classmethod
    def learn(cls, words: Column, lemmas: Column) -> tuple["Dictionary", Ints]:
        """Also each token's entry."""
        n_lemmas = len(lemmas.values)
        pairs, of_tokens = np.unique(
            words.codes.astype(np.int64) * n_lemmas + lemmas.codes, return_inverse=True
        )
        of_words, of_lemmas = np.divmod(pairs, n_lemmas)
        forms = Column(of_words, list(map(bare, words.values))).strings()
        bare_lemmas = Column(of_lemmas, list(map(bare, lemmas.values))).strings()
        numbers = {edit: number for number, edit in enumerate(BLIND_CUTS)}
        rules = [
            [numbers.setdefault(edit, len(numbers)) for edit in rule]
            for rule in map(edits_between, forms, bare_lemmas)
        ]
        entries = Entries(of_words, of_lemmas, *np.array(rules, np.int64).T.copy())
        return cls(words.values, lemmas.values, list(numbers), entries, np.bincount(of_tokens)), of_tokens

    def to_state(self) -> dict[str, Any]:
        strings = {"words": self.words, "lemmas": self.lemmas, "edits": self.edits}
        return strings | {"entries": self.entries._asdict(), "counts": self.counts}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Dictionary":
        words, lemmas = (list(map(str, state[name])) for name in ("words", "lemmas"))
        edits = [Edit(str(cut), str(added)) for cut, added in state["edits"]]
        counts = checked(state["counts"], np.int64, (None,), below=2**40)
        if len(counts) == 0 or edits[: len(BLIND_CUTS)] != BLIND_CUTS:
            raise ValueError("the dictionary is incomplete")
        limits = zip(Entries._fields, (len(words), len(lemmas), len(edits), len(edits)), strict=True)
        columns = (checked(state["entries"][name], np.int64, counts.shape, below) for name, below in limits)
        return cls(words, lemmas, edits, Entries(*columns), counts)

    def basic_features(self) -> list[BasicFeature]:
        values = feature_values(list(map(str, self.edits)), self.lemmas, self._suffixes.values)
        return [BasicFeature(name, values[name]) for name in Features._fields]

    def candidates(self, words: Sequence[str], counts: Ints | None = None) -> Candidates:
        """With `counts`, it is as if the entries had been seen only so often."""
        proposer = self._proposer if counts is None else self._proposer_for(counts)
        offsets, values = proposer.propose(
            strings_of(words), strings_of(list(map(bare, words))), _cases(words)
        )
        return Candidates(words, offsets, values.reshape(-1, len(Features._fields)))

    def spelt(self, candidates: Candidates, chosen: Ints) -> list[str]:
        """The lemmas of the candidates with these numbers."""
        owners = np.searchsorted(candidates.offsets, chosen, side="right") - 1
        known = candidates.column("lemma")[chosen]
        lemmas = Column(known, self.lemmas).strings()
        for index in np.flatnonzero(known < 0).tolist():
            new = Features(*candidates.features[chosen[index]].tolist())
            rule = self.edits[new.start], self.edits[new.end], new.case % len(CASES)
            lemmas[index] = new_lemma(candidates.words[owners[index]], *rule, new.last_part)
        return lemmas

    def are_right(self, candidates: Candidates, chosen: Ints, entries: Ints) -> Flags:
        """Whether each chosen candidate is its entry's lemma or, if it is new, has that entry's rule."""
        lemmas, gold = candidates.column("lemma")[chosen], Entries(*(own[entries] for own in self.entries))
        has_rule = (
            (candidates.column("start")[chosen] == gold.starts)
            & (candidates.column("end")[chosen] == gold.ends)
            & (candidates.column("case")[chosen] % len(CASES) == self._lemma_cases[gold.lemmas])
        )
        return np.where(lemmas >= 0, lemmas == gold.lemmas, has_rule)

    @cached_property
    def _bare_lemmas(self) -> list[str]:
        return list(map(bare, self.lemmas))

    @cached_property
    def _lemma_cases(self) -> Ints:
        return _cases(self.lemmas)

    @cached_property
    def _suffixes(self) -> Column:
        return Column.from_strings([lemma[-SUFFIX_LENGTH:] for lemma in self._bare_lemmas])

    @cached_property
    def _proposer(self) -> Proposer:
        return self._proposer_for(self.counts)

    @cached_property
    def _encoded(self) -> "_Encoded":
        entries, forms = self.entries, strings_of(list(map(bare, self.words)))
        cuts, additions = (strings_of(side) for side in zip(*self.edits, strict=True))
        return _Encoded(
            forms,
            cuts,
            additions,
            _cases(self.words)[entries.words],
            _keys(strings_of(self.words))[entries.words],
            _keys(strings_of(self._bare_lemmas))[entries.lemmas],
        )

    def _proposer_for(self, counts: Ints) -> Proposer:
        entries, encoded = self.entries, self._encoded
        # Unseen words behave like rare ones, so what is learned for them counts each word once.
        once = np.minimum(counts, 1)
        form_lengths, cut_lengths = (
            np.diff(encoded.forms.offsets)[entries.words],
            np.diff(encoded.cuts.offsets),
        )
        # A word that shares nothing with its lemma, such as `is`, says nothing of other words.
        regular = np.where(cut_lengths[entries.ends] < form_lengths, once, 0)
        is_usual_start = np.bincount(entries.starts, regular)[entries.starts] >= _LEAST_START_COUNT
        suffixes = self._suffixes.codes[entries.lemmas].astype(np.int64)
        return Proposer(
            lemmas_by_word=Tally.of(encoded.word_keys, entries.lemmas, counts),
            rules_by_form=Tally.of(
                _keys(encoded.forms)[entries.words], entries.starts * len(self.edits) + entries.ends, counts
            ),
            spellings=Tally.of(encoded.lemma_keys, entries.lemmas, once),
            paradigms=Tally.of(encoded.lemma_keys, entries.ends, np.where(entries.ends > 0, counts, 0)),
            suffixes=Tally.of(_keys(strings_of(self._suffixes.values))[suffixes], suffixes, once),
            starts_by_prefix=self._by_affix(entries.starts, np.where(is_usual_start, regular, 0), False),
            ends_by_suffix=self._by_affix(entries.ends, regular, True),
            ends_by_cut=Tally.of(_keys(encoded.cuts)[entries.ends], entries.ends, regular),
            cuts=encoded.cuts,
            additions=encoded.additions,
            lemma_cases=self._lemma_cases,
            new_cases=_usual_cases(encoded.word_cases, self._lemma_cases[entries.lemmas], once),
        )

    def _by_affix(self, edits: Ints, counts: Ints, is_suffix: bool) -> Tally:
        """Each entry's edit, under each of its word's affixes that holds all that the edit cuts."""
        forms, words = self._encoded.forms, self.entries.words
        starts, ends = forms.offsets[words], forms.offsets[words + 1]
        shortest = np.diff(self._encoded.cuts.offsets)[edits]
        wanted = np.maximum(_USUAL_SUFFIX if is_suffix else _USUAL_PREFIX, shortest + 1)
        beyond = np.maximum(np.minimum(np.minimum(wanted, LONGEST_AFFIX), ends - starts) + 1, shortest)
        lengths, owners = positions_in(shortest, beyond), owners_of(offsets_of(beyond - shortest))
        firsts = ends[owners] - lengths if is_suffix else starts[owners]
        return Tally.of(keys_of(forms.letters, firsts, firsts + lengths), edits[owners], counts[owners])


class _Encoded(NamedTuple):
    """What the proposers of all folds share. The cases and the keys are those of each entry."""

    forms: Strings
    cuts: Strings
    additions: Strings
    word_cases: Ints
    word_keys: Ints
    lemma_keys: Ints


def _keys(strings: Strings) -> Ints:
    return keys_of(strings.letters, strings.offsets[:-1], strings.offsets[1:])


def _cases(words: Sequence[str]) -> Ints:
    return np.array(list(map(case_of, words)), np.int64)


def _usual_cases(of_words: Ints, of_lemmas: Ints, counts: Ints) -> Flags:
    """For each case of a word, its lemmas' usual cases. One that is no compound is always among them."""
    # Where training has no word in some case, the lemma keeps that case.
    table = np.eye(len(CASES)) / 2
    np.add.at(table, (of_words, of_lemmas), counts)
    is_usual = table >= _LEAST_CASE_SHARE * table.sum(axis=1, keepdims=True)
    is_usual[np.arange(len(CASES)), table[:, :COMPOUND].argmax(axis=1)] = True
    return is_usual
