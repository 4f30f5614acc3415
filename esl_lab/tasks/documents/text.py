"""What the input columns say about each token of some documents. Nothing here looks across documents."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of
from esl_lab.corpus.mentions import PLACEHOLDERS, Mentions, document_bounds, empty_column, flagged, read_tree
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus, as_numbers
from esl_lab.errors import EslError
from esl_lab.tasks.documents.language import DETERMINERS, Language
from esl_lab.tasks.documents.scans import CLOSES, OPENS, measure_subtrees, pair_marks
from esl_lab.tasks.documents.tables import picked

KNOWN_INPUTS = ("word", "lemma", "pos", "xpos", "feats", "head", "deprel", "parse", "speaker", "ner")
BLANK = frozenset((*PLACEHOLDERS, "*"))
MAX_SENTENCE = 400
"""Longer sentences are taken for files without sentence breaks, and cut at full stops."""

_MARKS = {
    mark: (kind, role)
    for kind, (opening, closing, either) in enumerate(
        [("‘ `", "’", "'"), ("“ „ `` “‘", "” '' ’”", '"'), ("«", "»", ""), ("「", "」", ""), ("『", "』", "")]
    )
    for role, marks in ((OPENS, opening), (CLOSES, closing), (OPENS | CLOSES, either))
    for mark in marks.split()
}
_STOPS = frozenset(".!?。！？؟")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_SPEAKER_COMMENT = re.compile(r"^#\s*speaker\s*=\s*(.*)", re.MULTILINE)


def informative(corpus: Corpus, inputs: Sequence[str]) -> list[str]:
    """The inputs that hold more than placeholders."""
    return [name for name in inputs if name == inputs[0] or not BLANK.issuperset(corpus[name].values)]


def hashed(strings: Sequence[str]) -> Ints:
    """Well-mixed int64 keys that are the same in every process, and 0 for the empty string."""
    keys = np.fromiter(map(zlib.crc32, map(str.encode, strings)), np.uint64, len(strings))
    keys *= np.uint64(0x9E3779B97F4A7C15)
    return ((keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)).view(np.int64)


def keys_of(column: Column) -> Ints:
    return hashed(column.values)[column.codes]


def running(amounts: Ints | Flags) -> Ints:
    """The sum before each position, so that a span's sum is a difference."""
    return np.concatenate(([0], np.cumsum(amounts, dtype=np.int64)))


def nearest(flags: Flags) -> tuple[Ints, Ints]:
    """For each position, the last flagged one up to it, or -1, and the first from it on, or the length."""
    places = np.arange(len(flags))
    before = np.maximum.accumulate(np.where(flags, places, -1))
    return before, np.minimum.accumulate(np.where(flags, places, len(flags))[::-1])[::-1]


class Text:
    def __init__(self, corpus: Corpus, inputs: Sequence[str], language: Language) -> None:
        self.corpus, self.language = corpus, language
        self.columns = {name: corpus[name] for name in inputs}
        self.extra_inputs = [name for name in inputs[1:] if name not in (*KNOWN_INPUTS, "coref")]
        self.n_tokens = corpus.n_tokens
        self.words = self.columns.get("word") or corpus[inputs[0]]
        self.lower = self.words.with_values(language.normalised(self.words.values))
        self._codes = {word: code for code, word in enumerate(self.lower.values)}
        self.bounds = document_bounds(corpus)
        self.documents = owners_of(self.bounds)
        self.offsets = np.unique(corpus.offsets).astype(np.int64)
        in_long = np.repeat(np.diff(self.offsets) > MAX_SENTENCE, np.diff(self.offsets))
        if in_long.any():
            self.offsets = np.union1d(self.offsets, np.flatnonzero(in_long & self.is_one_of(_STOPS)) + 1)
        self.sentences = owners_of(self.offsets)
        self.sentence_starts, self.sentence_ends = (
            self.offsets[self.sentences],
            self.offsets[self.sentences + 1],
        )
        self.is_punctuation = ~flagged(self.lower, _ALPHANUMERIC.search)
        self._lists = self.lower.with_values(
            [" ".join(language.lists_of.get(w, ())) for w in self.lower.values]
        )

    def is_one_of(self, words: Iterable[str]) -> Flags:
        is_wanted = np.zeros(len(self._codes), bool)
        is_wanted[[self._codes[word] for word in words if word in self._codes]] = True
        return is_wanted[self.lower.codes]

    def is_listed(self, *lists: str) -> Flags:
        """Whether each word is on one of the language's lists."""
        return flagged(self._lists, lambda own: not set(lists).isdisjoint(own.split()))

    def near(self, column: Column, tokens: Ints, offset: int) -> Column:
        """The entries `offset` away from these tokens, within their sentences."""
        places = tokens + offset
        return picked(
            column, places, (places >= self.sentence_starts[tokens]) & (places < self.sentence_ends[tokens])
        )

    def beside(self, column: Column, tokens: Ints, offset: int) -> Column:
        """The same within their documents."""
        places, documents = tokens + offset, self.documents[tokens]
        return picked(
            column, places, (places >= self.bounds[documents]) & (places < self.bounds[documents + 1])
        )

    def in_document(self, keys: Ints, tokens: Ints) -> Ints:
        """Numbers from 0 for the keys at these tokens, equal where key and document are."""
        return np.unique(keys + self.documents[tokens], return_inverse=True)[1]

    @cached_property
    def word_keys(self) -> Ints:
        return keys_of(self.lower)

    @cached_property
    def word_types(self) -> Ints:
        return self.in_document(self.word_keys, np.arange(self.n_tokens))

    @cached_property
    def stems(self) -> Column:
        """Lemmas where they are given, and otherwise words without an attached article."""
        article = re.compile(self.language.article)
        stems = self.lower.with_values([article.sub("", word) for word in self.lower.values])
        if "lemma" not in self.columns:
            return stems
        lemmas = self.columns["lemma"]
        both = Column.concat([stems, lemmas.with_values([lemma.lower() for lemma in lemmas.values])])
        return picked(
            both, np.arange(self.n_tokens) + self.n_tokens * ~flagged(lemmas, PLACEHOLDERS.__contains__)
        )

    @cached_property
    def is_capitalised(self) -> Flags:
        return flagged(self.words, lambda word: word[:1].isupper())

    @cached_property
    def classes(self) -> Column:
        """A rough class that needs no tagger: a listed word's first list, a mark itself, or a shape."""
        pronouns, lists = self.language.pronoun_of, self.language.lists_of

        def classify(word: str) -> str:
            if word in lists or word in pronouns:
                return lists[word][0] if word in lists else "pronoun"
            return "" if word[:1].isalpha() else "9" if _ALPHANUMERIC.search(word) else word[:2]

        column = self.lower.with_values([classify(word) for word in self.lower.values])
        is_open = flagged(column, "".__eq__)
        codes = np.where(is_open, len(column.values) + self.is_capitalised, column.codes)
        return Column(codes.astype(np.int32), [*column.values, "word", "Word"])

    @cached_property
    def tags(self) -> Column:
        return self.columns.get("xpos") or self.columns.get("pos") or self.classes

    def has_tag(self, *classes: str) -> Flags:
        tags = self.columns.get("pos") or self.columns.get("xpos") or empty_column(self.n_tokens)
        known = self.language.class_of_tag
        return flagged(tags, lambda tag: (known.get(tag) or known.get(tag.partition("+")[0])) in classes)

    def has_relation(self, *names: str) -> Flags:
        """Whether each token's dependency relation is one of these, or a subtype of one."""
        return flagged(self.columns["deprel"], lambda name: name.lower().partition(":")[0] in names)

    @cached_property
    def is_tagged(self) -> bool:
        tags = self.columns.get("pos") or self.columns.get("xpos")
        return tags is not None and (bool(self.language.tags) or "head" in self.columns)

    @property
    def is_parsed(self) -> bool:
        return "head" in self.columns and "deprel" in self.columns

    @cached_property
    def is_function_word(self) -> Flags:
        return self.is_punctuation | self.is_listed(*DETERMINERS, "genitive", "coordinating", "linking")

    @cached_property
    def is_name(self) -> Flags:
        if self.is_tagged:
            return self.has_tag("name")
        # A capital that opens a sentence or a quotation says little, unless the word has one elsewhere too.
        is_free = self.is_capitalised & ~np.roll(self.is_punctuation & ~self.is_one_of(frozenset(",")), 1)
        is_free[self.offsets[:-1]] = False
        types = self.word_types
        is_proven = (np.bincount(types, is_free) > 0) | (np.bincount(types, ~self.is_capitalised) == 0)
        is_pronoun = self.is_one_of(self.language.pronoun_of)
        return self.is_capitalised & is_proven[types] & ~is_pronoun & ~self.is_function_word

    @cached_property
    def dependencies(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each token's head or -1, its depth, and its subtree's start and end."""
        numbers, offsets = as_numbers(self.columns["head"]), self.corpus.offsets
        sentences = owners_of(offsets)
        is_bad = (numbers < 0) | (numbers > np.diff(offsets)[sentences])
        if is_bad.any():
            raise EslError(f"{self.corpus.locate(int(is_bad.argmax()))}: the head is missing or out of range")
        heads = np.where(numbers == 0, -1, offsets[sentences] + numbers - 1).astype(np.int64)
        depths, starts, ends = measure_subtrees(heads)
        if (depths < 0).any():
            raise EslError(f"{self.corpus.locate(int(depths.argmin()))}: the heads form a cycle")
        return heads, depths, starts, ends

    @cached_property
    def phrases(self) -> Spans:
        return read_tree(self.corpus, "parse")

    @cached_property
    def named_entities(self) -> Spans:
        return read_tree(self.corpus, "ner")

    @cached_property
    def speakers(self) -> Column:
        """From a `speaker` column, or from CoNLL-U's `# speaker =` comments; empty where unknown."""
        if column := self.columns.get("speaker"):
            return column.with_values(["" if name in PLACEHOLDERS else name for name in column.values])
        notes = self.corpus.note("before")
        found = [match[1] if (match := _SPEAKER_COMMENT.search(note)) else "" for note in notes.values]
        return picked(notes.with_values(found), self.corpus.offsets[owners_of(self.corpus.offsets)])

    @cached_property
    def marked(self) -> tuple[Mentions, Flags]:
        """The spans that quotation marks enclose, marks included, and whether a mark closes each."""
        tokens = np.flatnonzero(self.is_one_of(_MARKS))
        found = [_MARKS[self.lower.values[code]] for code in self.lower.codes[tokens].tolist()]
        kinds, roles = np.array(found, np.int64).reshape(-1, 2).T.copy()
        is_first, is_last = tokens == self.sentence_starts[tokens], tokens + 1 == self.sentence_ends[tokens]
        is_either = (roles == OPENS | CLOSES) & (is_first != is_last)
        # A sentence may have been cut just before its closing mark.
        continues = (
            ~self.is_capitalised[np.minimum(tokens + 1, self.n_tokens - 1)] | ~self.is_punctuation[tokens - 1]
        )
        roles[is_either & is_first & ~continues] = OPENS
        roles[is_either & is_last] = CLOSES
        after_stop = is_first | is_last | self.is_punctuation[tokens - 1]
        ends, is_closed = pair_marks(
            tokens, kinds, roles, kinds == 0, after_stop, self.bounds[self.documents[tokens] + 1]
        )
        return Mentions(tokens, ends, np.arange(len(tokens))).take(ends > 0), is_closed[ends > 0] > 0

    @cached_property
    def outer_quotes(self) -> Mentions:
        return self.marked[0].outermost()

    @cached_property
    def quote_numbers(self) -> Ints:
        """How many of `outer_quotes` have started by each token."""
        return np.searchsorted(self.outer_quotes.starts, np.arange(self.n_tokens), "right")

    @cached_property
    def is_quoted(self) -> Flags:
        return np.arange(self.n_tokens) < np.append(0, self.outer_quotes.ends)[self.quote_numbers]
