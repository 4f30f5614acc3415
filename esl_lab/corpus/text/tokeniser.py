"""Tokens and sentences from spaCy's blank pipelines, which are rules alone and download nothing."""

import pkgutil
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of, owners_of
from esl_lab.corpus.contents import flags_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.cleaning import cleaned
from esl_lab.errors import EslError

ANY_LANGUAGE = "xx"
"""The code of spaCy's rules for text in no particular language."""
LONGEST_SENTENCE = 500
"""Text without full stops is cut after this many tokens, so that every task can decode it."""
HASHTAG = re.compile(r"#[^\W\d]")

# spaCy keeps every word that it has seen, so a long stream starts afresh after this many.
_MOST_WORDS_KEPT = 300_000
_BLANK_LINE = re.compile(r"\n\s*\n|\u2029")

Bounds = Sequence[tuple[int, int]]
"""The start and the end of each of a text's tokens."""


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of several texts, as parallel arrays. Whitespace is no token."""

    words: Column
    starts: Ints
    """In characters of the token's own text, as are the `ends`."""
    ends: Ints
    starts_sentence: Flags
    text_offsets: Ints
    """The first token of each text, and the number of tokens."""
    forms: Column | None = None
    """Where contractions were split: the token as it was written at its first word, and "" at the second."""

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sentence_offsets(self) -> Ints:
        return np.append(np.flatnonzero(self.starts_sentence), len(self))

    @property
    def touches_last(self) -> Flags:
        """Whether each token follows the one before it with no space between them."""
        touches = np.zeros(len(self) + 1, bool)
        touches[1:-1] = self.starts[1:] == self.ends[:-1]
        touches[self.text_offsets] = False
        return touches[:-1]

    def corpus(self, name: str, lines: Sequence[int] | None = None) -> Corpus:
        """The sentences, with the words as their one column. `lines` has each text's line in a file."""
        of_tokens = None if lines is None else np.repeat(np.array(lines, int), np.diff(self.text_offsets))
        return Corpus({"1": self.words}, self.sentence_offsets, name=name, lines=of_tokens)


class Tokeniser:
    """Cuts texts of one language. Threads may share it.

    It can keep `well-known` and `#tag` whole, where the language's own rules would cut them.
    """

    def __init__(self, language: str, keeps_hyphens: bool = False, keeps_hashtags: bool = False) -> None:
        self.language, self._keeps_hyphens, self._keeps_hashtags = language, keeps_hyphens, keeps_hashtags
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._nlp = _blank_pipeline(self.language)
        self._sentencizer = self._nlp.add_pipe("sentencizer")
        from spacy.tokenizer import Tokenizer

        rules = self._nlp.tokenizer
        # The tokenisers of languages without spaces have no such rules.
        if not isinstance(rules, Tokenizer):
            return
        infixes, prefix = rules.infix_finditer, rules.prefix_search
        if self._keeps_hyphens and infixes:
            rules.infix_finditer = lambda word: [found for found in infixes(word) if found[0] != "-"]
        if self._keeps_hashtags and prefix:
            rules.prefix_search = lambda word: None if HASHTAG.match(word) else prefix(word)
        # Its usual cache is soon full, and a long text then takes twice the time.
        rules.max_cache_size = _MOST_WORDS_KEPT

    def cut(self, texts: Sequence[str], given: Mapping[int, Bounds] | None = None) -> Tokens:
        """The tokens and sentences of the texts. Those whose numbers are in `given` keep those tokens."""
        given = given or {}
        with self._lock:
            if len(self._nlp.vocab) > _MOST_WORDS_KEPT:
                self._start_afresh()
            tables = [self._table_of(text, given.get(number)) for number, text in enumerate(texts)]
            table = np.concatenate(tables or [np.zeros((0, 4), np.int64)])
            keys, codes = np.unique(table[:, 0].view(np.uint64), return_inverse=True)
            words = Column(codes.astype(np.int32), [self._nlp.vocab.strings[key] for key in keys.tolist()])
        starts, lengths, marks = table[:, 1:].T
        tokens = Tokens(words, starts, starts + lengths, marks == 1, offsets_of(list(map(len, tables))))
        tokens = _with_opening_marks(_without_whitespace(tokens), self._sentencizer.punct_chars)
        return _with_short_sentences(tokens)

    def _table_of(self, text: str, bounds: Bounds | None) -> Ints:
        """A row for each token: its word's key, its start, its length, and 1 if it starts a sentence."""
        if bounds:
            from spacy.tokens import Doc

            doc = Doc(self._nlp.vocab, [cleaned(text[start:end]).text for start, end in bounds])
        else:
            clean = cleaned(text)
            doc = self._nlp.tokenizer(clean.text)
        table = self._sentencizer(doc).to_array(["ORTH", "IDX", "LENGTH", "SENT_START"]).view(np.int64)
        if bounds:
            starts, ends = np.array(bounds).T
        elif clean.origins is not None:
            starts, ends = clean.origins[table[:, 1]], clean.origins[table[:, 1] + table[:, 2]]
        else:
            return table
        table[:, 1], table[:, 2] = starts, ends - starts
        return table


def tokeniser_for(
    language: str | None, keeps_hyphens: bool = False, keeps_hashtags: bool = False
) -> Tokeniser:
    """The tokeniser for a code such as `en` or `pt-BR`, or for any language. Each is made once."""
    code = re.split("[-_]", (language or ANY_LANGUAGE).lower())[0]
    return _tokeniser(code, keeps_hyphens, keeps_hashtags)


_tokeniser = cache(Tokeniser)


def _blank_pipeline(code: str) -> Any:
    try:
        import spacy.lang
    except ImportError:
        raise EslError(
            "raw text needs spaCy's tokenisers. In your clone of ESL Lab, install the extra: "
            "pip install '.[spacy]', or uv sync --extra spacy"
        ) from None
    known = [module.name for module in pkgutil.iter_modules(spacy.lang.__path__) if module.ispkg]
    if code not in known:
        raise EslError(
            f"spaCy has no tokeniser for the language {code!r}. Give {ANY_LANGUAGE} for any language with "
            f"spaces between its words, or one of: {', '.join(known)}."
        )
    try:
        return spacy.blank(code)
    except ImportError as error:
        raise EslError(f"spaCy's tokeniser for {code!r} needs a further package. {error}") from None


def _without_whitespace(tokens: Tokens) -> Tokens:
    """A sentence that started at whitespace starts at the next word, and so does one after a blank line."""
    kept = np.flatnonzero(~flags_of(tokens.words, str.isspace))
    is_break = tokens.starts_sentence | flags_of(
        tokens.words, lambda word: word.isspace() and bool(_BLANK_LINE.search(word))
    )
    return Tokens(
        tokens.words.take(kept),
        tokens.starts[kept],
        tokens.ends[kept],
        np.diff(np.cumsum(is_break)[kept], prepend=0) > 0,
        np.searchsorted(kept, tokens.text_offsets),
    )


def _with_opening_marks(tokens: Tokens, full_stops: set[str]) -> Tokens:
    """The sentencizer leaves all punctuation with the earlier sentence, even the next one's opening quote."""
    after_space = np.maximum.accumulate(np.where(tokens.touches_last, 0, np.arange(len(tokens))))
    stops_before = offsets_of(flags_of(tokens.words, full_stops.__contains__))
    firsts = np.flatnonzero(tokens.starts_sentence)
    is_opened = stops_before[after_space[firsts]] == stops_before[firsts]
    starts_sentence = np.zeros(len(tokens), bool)
    starts_sentence[np.where(is_opened, after_space[firsts], firsts)] = True
    return replace(tokens, starts_sentence=starts_sentence)


def _with_short_sentences(tokens: Tokens) -> Tokens:
    offsets = tokens.sentence_offsets
    positions = np.arange(len(tokens)) - offsets[owners_of(offsets)]
    return replace(tokens, starts_sentence=positions % LONGEST_SENTENCE == 0)
