"""Each word's candidate lemmas, with the basic features that do not depend on its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.tasks.lemma.rules import CASES, COMPOUND, Edit
from esl_lab.tasks.lemma.tallies import Strings, Tally, key_of, letters_of

LONGEST_AFFIX = 12
SUFFIX_LENGTH = 3
BLIND_CUTS = [Edit("?" * length, "") for length in range(LONGEST_AFFIX + 1)]
"""The first edits of every dictionary. Edit n cuts any n letters, so edit 0 is no edit."""
# A word that was seen this often gets only the lemmas that it had, less those so rare as to be slips.
_SETTLED, _LEAST_SHARE = 8, 0.01
# A word that is rarer than this, in any case, also gets the edits of words that start or end as it does.
_FAMILIAR = 5
_LEAST_START_PROBABILITY, _LEAST_END_PROBABILITY = 0.03, 0.004
# An affix borrows as much evidence from the next shorter one as this many words of its own would give.
_SMOOTHING = 2.0
_MOST_EDITS = 24
_SHORTEST_STEM = 2
_SHORTEST_PART, _LONGEST_PART = 3, 20
_N_CASES = len(CASES)
_NEW = -1


class Features(NamedTuple):
    """The codes of one candidate's basic features. docs/lemmas.md describes them."""

    start: int
    end: int
    case: int
    lemma: int
    lemma_suffix: int
    lemma_forms: int
    paradigm: int
    last_part: int
    seen: int
    seen_lower: int
    start_odds: int
    end_odds: int
    support: int


_N_FEATURES = len(Features._fields)


class Guess(NamedTuple):
    """The edits that a word's start or end suggests. The first is no edit."""

    edits: Ints
    probabilities: Floats
    length: int
    """Of the longest affix that the word shares with a training word."""


class Proposer(Struct):
    """Tallies of the training words. A form is a bare word, and a rule is a start edit with an end edit."""

    lemmas_by_word: Tally
    rules_by_form: Tally
    spellings: Tally
    """By a bare lemma, the lemmas that it stands for, each counted once for each of its words."""
    paradigms: Tally
    """By a bare lemma, the end edits of its inflected forms."""
    suffixes: Tally
    """The number of each suffix of a bare lemma."""
    starts_by_prefix: Tally
    ends_by_suffix: Tally
    ends_by_cut: Tally
    cuts: Strings
    additions: Strings
    lemma_cases: Ints
    new_cases: Flags
    """For the case of a word, the cases that a new lemma may have."""

    @kernel
    def propose(self, words: Strings, forms: Strings, cases: Ints) -> tuple[Ints, Ints]:
        """Where each word's candidates start and the last one's end, and all their `Features` in a row."""
        offsets, values = np.zeros(len(cases) + 1, np.int64), np.empty(0, np.int32)
        size = 0
        for number in range(len(cases)):
            candidates = self._candidates(letters_of(words, number), letters_of(forms, number), cases[number])
            offsets[number + 1] = offsets[number] + len(candidates)
            values = grown(values, offsets[number + 1] * _N_FEATURES)
            for features in candidates:
                for code in features:
                    values[size] = code
                    size += 1
        return offsets, values[:size]

    @kernel
    def _candidates(self, word: Ints, form: Ints, word_case: int) -> list[Features]:
        by_word, by_form, n_edits = self.lemmas_by_word, self.rules_by_form, len(self.cuts.offsets) - 1
        of_word, of_form = by_word.group_of(word), by_form.group_of(form)
        n_word, n_form = by_word.totals[of_word], by_form.totals[of_form]
        starts, ends = _guess(self.starts_by_prefix, form, False), _guess(self.ends_by_suffix, form, True)
        rules = [divmod(by_form.items[place], n_edits) for place in by_form.places_of(of_form)]
        if n_form < _FAMILIAR:
            self._add_guesses(rules, form, starts, ends)
        if n_form == 0:
            self._add_known_stems(rules, form)

        candidates, done = [], [np.uint64(0)]
        for start, end in rules:
            bare_lemma = self._edited(form, start, end)
            if key_of(bare_lemma) in done:
                continue
            done.append(key_of(bare_lemma))
            last_part, end_odds = self._last_part(bare_lemma), _odds(ends, end)
            for lemma, case, n_forms in self._spelt(bare_lemma, word_case, last_part):
                n_seen = by_word.count_of(of_word, lemma)
                if n_word >= _SETTLED and n_seen < _LEAST_SHARE * by_word.counts[by_word.offsets[of_word]]:
                    continue
                features = Features(
                    start=start,
                    end=end,
                    case=word_case * _N_CASES + case,
                    lemma=lemma,
                    lemma_suffix=self.suffixes.commonest(bare_lemma[-SUFFIX_LENGTH:]),
                    lemma_forms=_roughly(n_forms, self.spellings.group_of(bare_lemma) > 0),
                    paradigm=self.paradigms.commonest(bare_lemma),
                    last_part=last_part if lemma == _NEW else 0,
                    seen=_share(n_seen, n_word),
                    seen_lower=_share(by_form.count_of(of_form, start * n_edits + end), n_form),
                    start_odds=_odds(starts, start),
                    end_odds=end_odds,
                    support=min(ends.length, _LONGEST_SUPPORT) * _N_ODDS + end_odds,
                )
                candidates.append(features)
        return candidates

    @kernel
    def _add_guesses(self, rules: list[tuple[int, int]], form: Ints, starts: Guess, ends: Guess) -> None:
        """Add the likely rules that leave a stem, and any other end edit that leads to a known lemma."""
        by_cut = self.ends_by_cut
        rules.append((0, 0))
        for rank, start in enumerate(starts.edits):
            if rank and starts.probabilities[rank] < _LEAST_START_PROBABILITY:
                continue
            n_left = len(form) - len(letters_of(self.cuts, start))
            for index, end in enumerate(ends.edits):
                is_likely = ends.probabilities[index] >= _LEAST_END_PROBABILITY
                if is_likely and len(letters_of(self.cuts, end)) < n_left:
                    rules.append((start, end))
            for n_cut in range(min(n_left - 1, LONGEST_AFFIX)):
                group = by_cut.group_of(form[len(form) - n_cut :])
                for end in by_cut.items[by_cut.offsets[group] : by_cut.offsets[group + 1]][:_MOST_EDITS]:
                    if self.spellings.group_of(self._edited(form, start, end)):
                        rules.append((start, end))

    @kernel
    def _add_known_stems(self, rules: list[tuple[int, int]], form: Ints) -> None:
        """Add each blind cut that leaves a known lemma: a Turkish word's suffixes may be new as a chain."""
        for n_cut in range(1, min(len(form) - _SHORTEST_STEM, LONGEST_AFFIX) + 1):
            if self.spellings.group_of(form[:-n_cut]):
                rules.append((0, n_cut))

    @kernel
    def _edited(self, form: Ints, start: int, end: int) -> Ints:
        stem = form[len(letters_of(self.cuts, start)) : len(form) - len(letters_of(self.cuts, end))]
        before, after = letters_of(self.additions, start), letters_of(self.additions, end)
        edited, size = np.empty(len(before) + len(stem) + len(after), np.int32), 0
        for piece in (before, stem, after):
            for letter in piece:
                edited[size] = letter
                size += 1
        return edited

    @kernel
    def _spelt(self, bare_lemma: Ints, word_case: int, last_part: int) -> list[tuple[int, int, int]]:
        """Each known spelling, and each other case that suits the word, as (lemma, case, its words)."""
        known, spelt = self.spellings, []
        is_wanted = self.new_cases[word_case].copy()
        if last_part == 0:
            is_wanted[COMPOUND] = False
        for place in known.places_of(known.group_of(bare_lemma)):
            lemma = known.items[place]
            spelt.append((lemma, self.lemma_cases[lemma], known.counts[place]))
            is_wanted[self.lemma_cases[lemma]] = False
        for case in range(_N_CASES):
            if is_wanted[case]:
                spelt.append((_NEW, case, 0))
        return spelt

    @kernel
    def _last_part(self, bare_lemma: Ints) -> int:
        """The length of the longest known lemma that this one could have as a compound's last part, or 0."""
        for length in range(min(len(bare_lemma) - _SHORTEST_PART, _LONGEST_PART), _SHORTEST_PART - 1, -1):
            if self.spellings.group_of(bare_lemma[-length:]):
                return length
        return 0


@kernel
def _guess(by_affix: Tally, form: Ints, is_suffix: bool) -> Guess:
    """Each affix, from the longest down, leaves to the shorter ones the probability that it is unsure of."""
    edits = np.zeros((LONGEST_AFFIX + 1) * _MOST_EDITS + 1, np.int64)
    probabilities = np.zeros(len(edits))
    n_edits, longest, unsure = 1, 0, 1.0
    for length in range(min(len(form), LONGEST_AFFIX), -1, -1):
        group = by_affix.group_of(form[len(form) - length :] if is_suffix else form[:length])
        if group == 0 or unsure < _LEAST_END_PROBABILITY / 4:
            continue
        longest = max(longest, length)
        per_word, first = unsure / (by_affix.totals[group] + _SMOOTHING), by_affix.offsets[group]
        for place in range(first, min(by_affix.offsets[group + 1], first + _MOST_EDITS)):
            index = 0
            while index < n_edits and edits[index] != by_affix.items[place]:
                index += 1
            edits[index], n_edits = by_affix.items[place], max(n_edits, index + 1)
            probabilities[index] += per_word * by_affix.counts[place]
        unsure = per_word * _SMOOTHING
    probabilities[0] += unsure
    return Guess(edits[:n_edits], probabilities[:n_edits], longest)


_LEAST_BITS, _MOST_BITS = -8, 5
_ODDS = tuple(f"{bits:+}" for bits in range(_LEAST_BITS, _MOST_BITS + 1))
_N_ODDS, _LONGEST_SUPPORT = len(_ODDS), 6
_COUNTS = ("0", "1", "2", "3-5", "6+", "in another case")
_FEW = 4
_SHARES = ("<new>", *(f"{count}/{total}" for total in range(1, _FEW) for count in range(total + 1)))
_NEVER = len(_SHARES)
_SHARES += ("never", *(f"{20 * fifths}%" for fifths in range(6)))


@kernel
def _odds(guess: Guess, edit: int) -> int:
    """The edit's log odds in whole bits, as a place in `_ODDS`."""
    for index in range(len(guess.edits)):
        if guess.edits[index] == edit:
            probability = guess.probabilities[index]
            bits = np.log2(probability / max(1 - probability, 1e-9))
            return round(min(max(bits, _LEAST_BITS), _MOST_BITS)) - _LEAST_BITS
    return 0


@kernel
def _roughly(count: int, has_other_case: bool) -> int:
    """A place in `_COUNTS`."""
    if count == 0 and has_other_case:
        return 5
    return count if count < 3 else 3 if count < 6 else 4


@kernel
def _share(count: int, total: int) -> int:
    """How often a word had a lemma, as a place in `_SHARES`: exactly for a rare word, and else in fifths."""
    if total < _FEW:
        return total * (total + 1) // 2 + count
    return _NEVER + 1 + round(5 * count / total) if count else _NEVER


def feature_values(edits: list[str], lemmas: list[str], suffixes: list[str]) -> dict[str, Sequence[str]]:
    """For each of the `Features`, the words for its codes."""
    return {
        "start": edits,
        "end": edits,
        "case": [f"{word}>{lemma}" for word in CASES for lemma in CASES],
        "lemma": lemmas,
        "lemma_suffix": suffixes,
        "lemma_forms": _COUNTS,
        "paradigm": edits,
        "last_part": [str(length) for length in range(_LONGEST_PART + 1)],
        "seen": _SHARES,
        "seen_lower": _SHARES,
        "start_odds": _ODDS,
        "end_odds": _ODDS,
        "support": [f"{length}:{odds}" for length in range(_LONGEST_SUPPORT + 1) for odds in _ODDS],
    }
