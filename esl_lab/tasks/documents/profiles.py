"""What can be said of each mention on its own: its head, kind, gender, role, and keys to compare it by."""

import re
from functools import cached_property

import numpy as np

from esl_lab.arrays import Flags, Ints, positions_in
from esl_lab.corpus.mentions import Mentions, flagged
from esl_lab.corpus.table import Column
from esl_lab.tasks.documents.scans import find_heads
from esl_lab.tasks.documents.tables import named, picked
from esl_lab.tasks.documents.text import Text, keys_of, nearest, running

GENDERS, NUMBERS = ("", "male", "female", "neuter"), ("", "singular", "plural")
ANIMACIES, PERSONS = ("", "person", "thing"), ("", "1", "2", "3")
NOUN, NAME, PRONOUN = range(3)

_LONGEST_PRONOUN = 3
_UNLIKELY, _NEVER = 1 << 20, 1 << 21
# Universal Dependencies' spelling, and that of the Floresta treebank.
_FEATS = {
    GENDERS: (r"Gender=Masc(?!,)|(^|[=|])M($|[=|])", r"Gender=Fem(?!,)|(^|[=|])F($|[=|])", "Gender=Neut"),
    NUMBERS: (r"Number=Sing|(^|[=|])\d?S($|[=|])", r"Number=Plur|(^|[=|])\d?P($|[=|])"),
}


def first_known(*choices: Ints) -> Ints:
    """Element-wise, the first that is not 0."""
    known = choices[0].astype(np.int64)
    for choice in choices[1:]:
        known = np.where(known != 0, known, choice)
    return known


def majority(groups: Ints, votes: Ints, n_choices: int) -> Ints:
    """The commonest vote in each item's group, where 0 abstains."""
    n_groups = int(groups.max(initial=-1)) + 1
    counts = np.bincount(groups * n_choices + votes, votes > 0, n_groups * n_choices)
    return counts.reshape(n_groups, n_choices).argmax(axis=1)[groups]


class Profiles:
    """Arrays with an entry per mention. A key is an int64 to test for equality, and 0 where there is none."""

    def __init__(self, text: Text, mentions: Mentions) -> None:
        self.text, self.starts, self.ends = text, mentions.starts, mentions.ends
        self.documents = text.documents[self.starts]
        self.heads = self._find_heads()
        self.pronouns = self._find_pronouns()
        """Each mention's place, from 1, among the language's pronouns, or 0."""
        is_pronoun = (self.pronouns > 0) | (
            text.has_tag("pronoun")[self.heads] & (self.ends - self.starts == 1)
        )
        self.kinds = np.where(is_pronoun, PRONOUN, np.where(text.is_name[self.heads], NAME, NOUN))
        # The run of names around the head: `Mary Ann Evans` goes by its first and by its last.
        before, after = nearest(~text.is_name | text.is_listed("title"))
        is_name = self.kinds == NAME
        first = np.maximum(before[self.heads] + 1, self.starts)
        last = np.minimum(after[np.minimum(self.heads + 1, text.n_tokens - 1)], self.ends) - 1
        self.last_names = np.where(is_name, np.maximum(last, self.heads), self.heads)
        self.first_names = np.where(is_name, np.minimum(first, self.last_names), self.heads)

    def __len__(self) -> int:
        return len(self.starts)

    def _find_heads(self) -> Ints:
        text = self.text
        side = ("first", "last", "final").index(text.language.head)
        groups, breaks = np.zeros(text.n_tokens, np.int64), np.zeros(text.n_tokens, bool)
        if "head" in text.columns:
            return find_heads(self.starts, self.ends, text.dependencies[1], groups, breaks, 0)
        ranks = np.where(text.is_function_word, _NEVER, 0)
        if text.is_tagged:
            ranks = np.where(text.has_tag("noun", "name", "pronoun"), 0, np.maximum(ranks, _UNLIKELY))
        if "parse" in text.columns:
            opened, closed = (
                np.bincount(at, minlength=text.n_tokens + 1)
                for at in (text.phrases.starts, text.phrases.ends)
            )
            ranks, groups = ranks + np.cumsum(opened - closed)[:-1], np.cumsum(opened + closed)[:-1]
        elif text.language.head != "final":
            # A comma between two adjectives does not end the phrase.
            is_comma = text.is_one_of(frozenset(",;:(—"))
            is_comma &= np.roll(text.is_function_word, -1) | np.roll(text.is_name, 1) | text.is_tagged
            breaks = text.is_listed("linking", "coordinating") | is_comma
            ranks = np.where(breaks, _NEVER, ranks)
        return find_heads(self.starts, self.ends, ranks, groups, breaks, side)

    def _find_pronouns(self) -> Ints:
        language, lower = self.text.language, self.text.lower
        places = {name: place for place, name in enumerate(language.pronouns, start=1)}
        numbers = {form: places[name] for form, name in language.pronoun_of.items()}
        lengths = self.ends - self.starts
        found = np.maximum(lower.codes_in(numbers), 0)[self.starts] * (lengths == 1)
        if language.unspaced:
            short = np.flatnonzero((lengths > 1) & (lengths <= _LONGEST_PRONOUN))
            _, firsts, which = np.unique(self.sum_of(self.text.word_keys)[short], True, True)
            spelt = [
                "".join(lower.values[code] for code in lower.codes[self.starts[m] : self.ends[m]])
                for m in short[firsts]
            ]
            found[short] = np.array([numbers.get(word, 0) for word in spelt], int)[which]
        return found

    def sum_of(self, amounts: Ints | Flags, ends: Ints | None = None) -> Ints:
        """Over each mention's tokens, or over those before `ends`."""
        sums = running(amounts)
        return sums[self.ends if ends is None else ends] - sums[self.starts]

    def union_of(self, bits: Ints, ends: Ints | None = None) -> Ints:
        ends = self.ends if ends is None else ends
        unions = np.bitwise_or.reduceat(np.append(bits, 0), np.column_stack((self.starts, ends)).ravel())
        return unions[::2] * (ends > self.starts)

    def _of_pronouns(self, attribute: str, values: tuple[str, ...]) -> Ints:
        codes = [
            values.index(getattr(pronoun, attribute)) for pronoun in self.text.language.pronouns.values()
        ]
        return np.array([0, *codes])[self.pronouns]

    def _of_feats(self, values: tuple[str, ...]) -> Ints:
        if (feats := self.text.columns.get("feats")) is None:
            return np.zeros(len(self), np.int64)
        patterns = list(enumerate(map(re.compile, _FEATS[values]), start=1))
        codes = [
            next((code for code, pattern in patterns if pattern.search(value)), 0) for value in feats.values
        ]
        return np.array(codes, np.int64)[feats.codes[self.heads]] * (self.pronouns == 0)

    @cached_property
    def stem_keys(self) -> Ints:
        return keys_of(self.text.stems)

    @cached_property
    def head_keys(self) -> Ints:
        """All forms of a pronoun have one key."""
        return first_known(self.pronouns << 32, self.stem_keys[self.last_names])

    @cached_property
    def core_keys(self) -> Ints:
        """Of the words without determiners and punctuation."""
        return first_known(self.pronouns << 32, self.sum_of(self.stem_keys * ~self.text.is_function_word))

    @cached_property
    def head_groups(self) -> Ints:
        return self.text.in_document(self.head_keys, self.starts)

    @cached_property
    def is_coordinated(self) -> Flags:
        text = self.text
        if text.is_parsed:
            first_conjunct = np.full(text.n_tokens + 1, text.n_tokens)
            conjuncts = np.flatnonzero(flagged(text.columns["deprel"], "conj".__eq__))
            np.minimum.at(first_conjunct, text.dependencies[0][conjuncts], conjuncts)
            return first_conjunct[self.heads] < self.ends
        following = np.minimum(self.last_names + 1, self.ends - 1)
        return text.is_listed("coordinating")[following]

    @cached_property
    def genders(self) -> Ints:
        """A name without a title takes the gender that it has elsewhere in its document."""
        listed = self.text.is_listed("male") + 2 * self.text.is_listed("female")
        listed[listed == 3] = 0
        is_name, titles = self.kinds == NAME, np.maximum(self.first_names - 1, self.starts)
        own = first_known(
            self._of_pronouns("gender", GENDERS),
            self._of_feats(GENDERS),
            listed[titles] * is_name,
            listed[self.first_names] * (self.kinds != PRONOUN),
        )
        by_first_name = self.text.in_document(self.stem_keys[self.first_names], self.starts)
        return first_known(own, majority(by_first_name, own * is_name, len(GENDERS)) * is_name)

    @cached_property
    def numbers(self) -> Ints:
        text = self.text
        is_plural = flagged(text.lower, re.compile(text.language.plural).search)[self.heads] & (
            self.kinds == NOUN
        )
        if text.is_tagged and "NNS" in text.language.class_of_tag:
            is_plural = flagged(text.tags, lambda tag: tag.endswith(("NNS", "NNPS")))[self.heads]
        guessed = (1 + is_plural) * (self.kinds != PRONOUN)
        return first_known(
            self._of_pronouns("number", NUMBERS), 2 * self.is_coordinated, self._of_feats(NUMBERS), guessed
        )

    @cached_property
    def persons(self) -> Ints:
        return first_known(self._of_pronouns("person", PERSONS), np.full(len(self), 3))

    @cached_property
    def entity_types(self) -> Column:
        if "ner" not in self.text.columns:
            return named(np.zeros(len(self)), "")
        names, codes = self.text.named_entities, np.zeros(self.text.n_tokens, np.int32)
        covered = positions_in(names.starts, names.ends)
        codes[covered] = np.repeat(names.types.codes + 1, names.ends - names.starts)
        return Column(codes[self.heads], ["", *names.types.values])

    @cached_property
    def animacies(self) -> Ints:
        listed = self.text.is_listed("male", "female", "person", "title")
        is_person = listed[self.heads] | (self.sum_of(listed, self.heads) * (self.kinds == NAME) > 0)
        tagged = flagged(self.entity_types, bool) * (
            2 - flagged(self.entity_types, lambda name: name.startswith("PER"))
        )
        own = first_known(
            self._of_pronouns("animacy", ANIMACIES), tagged, is_person & (self.kinds != PRONOUN)
        )
        return first_known(own, majority(self.head_groups, own, len(ANIMACIES)))

    @cached_property
    def speaks(self) -> Ints:
        """1 just before a speech verb, 2 just after one, and 3 a word away from one."""
        text = self.text
        is_verb = np.append(text.is_listed("speech"), [False, False])
        after, before = (self.ends + step for step in (0, 1)), (self.starts - step for step in (1, 2))
        next_to, two_after = (is_verb[at] & (at < text.sentence_ends[self.starts]) for at in after)
        follows, two_before = (is_verb[at] & (at >= text.sentence_starts[self.starts]) for at in before)
        return first_known(next_to, 2 * follows, 3 * (two_after | two_before))

    @cached_property
    def governors(self) -> Ints:
        """The token that each mention depends on, or else the nearest verb in its sentence; -1 for none."""
        text = self.text
        if "head" in text.columns:
            return text.dependencies[0][self.heads]
        before, after = nearest(text.has_tag("verb"))
        before, after = before[self.starts], after[self.ends - 1]
        before = np.where(before >= text.sentence_starts[self.starts], before, -1)
        is_subject = (after < text.sentence_ends[self.starts]) & ((before < 0) | (after <= self.ends + 1))
        return np.where(is_subject, after, before)

    @cached_property
    def roles(self) -> Column:
        """The head's relation, the label of the phrase around, or the class of the word before."""
        text = self.text
        if "deprel" in text.columns:
            return picked(text.columns["deprel"], self.heads)
        if "parse" not in text.columns:
            return text.near(text.classes, self.starts, -1)
        phrases = text.phrases
        # Phrases are in order of opening, so the nearest one back that is larger is the parent.
        around = np.searchsorted(phrases.starts, self.starts, "right") - 1
        starts, ends = np.append(phrases.starts, -1), np.append(phrases.ends, -1)
        while True:
            is_there = starts[around] >= text.sentence_starts[self.starts]
            is_larger = (ends[around] >= self.ends) & (
                ends[around] - starts[around] > self.ends - self.starts
            )
            if not (is_there & ~is_larger).any():
                return picked(phrases.types, around, is_there)
            around -= is_there & ~is_larger
