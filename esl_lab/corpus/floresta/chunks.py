"""Chunks and clauses, derived from Bosque's constituency trees.

docs/filtering-ranking.md states the rule.
"""

from collections.abc import Sequence

import numpy as np

from esl_lab.arrays import Ints, offsets_of
from esl_lab.corpus.brackets import write_brackets
from esl_lab.corpus.floresta.trees import Node, Sentence, read_sentences
from esl_lab.corpus.schemes import Spans, write_spans
from esl_lab.corpus.table import Column, Corpus

_PHRASES = {"np": "NP", "vp": "VP", "pp": "PP"}
_CLAUSES = {"fcl", "icl", "acl"}
_NOMINALS = {"n", "prop", "num", "pron-pers", "pron-indp", "pron-det"}
# A leaf with one of these functions is part of its parent, not a constituent of one word.
_PARTS = {"H", ">N", "N<", ">A", "A<", "NUM<"}
_NO_PHRASE = -1


class _Derivation:
    def __init__(self) -> None:
        self.phrase_of: list[int] = []
        """For each token, the number of the deepest NP, VP or PP at or above it."""
        self.is_punctuation: list[bool] = []
        self.phrase_types: list[str] = []
        self.clauses: set[tuple[int, int]] = set()

    def add(self, node: Node, phrase: int = _NO_PHRASE) -> None:
        if node.word:
            self._add_token(node, phrase)
            return
        start = len(self.phrase_of)
        if node.category in _PHRASES:
            phrase = self._new_phrase(_PHRASES[node.category])
        for child in node.children:
            self.add(child, phrase)
        if node.category in _CLAUSES and start < len(self.phrase_of):
            self.clauses.add((start, len(self.phrase_of)))

    def _add_token(self, token: Node, phrase: int) -> None:
        if token.function == "P":
            phrase = self._new_phrase("VP")
        elif token.category in _NOMINALS and (phrase == _NO_PHRASE or token.function not in _PARTS):
            phrase = self._new_phrase("NP")
        elif token.category == "v-fin" and phrase == _NO_PHRASE:
            phrase = self._new_phrase("VP")
        self.phrase_of.append(phrase)
        self.is_punctuation.append(token.is_punctuation)

    def _new_phrase(self, kind: str) -> int:
        self.phrase_types.append(kind)
        return len(self.phrase_types) - 1

    def chunks(self) -> Spans:
        """Runs of words with the same deepest phrase, less any punctuation at their edges."""
        phrases = np.array(self.phrase_of, np.int64)
        runs = np.cumsum(np.diff(phrases, prepend=_NO_PHRASE) != 0)
        words = np.flatnonzero((phrases != _NO_PHRASE) & ~np.array(self.is_punctuation, bool))
        starts = words[np.diff(runs[words], prepend=-1) != 0]
        ends = words[np.diff(runs[words], append=-1) != 0] + 1
        return Spans(starts, ends, Column.from_strings(self.phrase_types).take(phrases[starts]))


def derive_corpus(text: str, name: str) -> tuple[Corpus, list[str]]:
    """Columns of word, pos, chunk and clause for every sentence that has a tree, and their identifiers."""
    sentences = read_sentences(text)
    return chunk_corpus(sentences, name), [sentence.identifier for sentence in sentences]


def chunk_corpus(sentences: Sequence[Sentence], name: str) -> Corpus:
    """Columns of word, pos, chunk and clause."""
    derivation = _Derivation()
    for sentence in sentences:
        derivation.add(sentence.tree)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    offsets = offsets_of([len(sentence.tokens) for sentence in sentences])
    extents: Ints = np.array(sorted(derivation.clauses), np.int64).reshape(-1, 2)
    clauses = Spans(extents[:, 0], extents[:, 1], Column(np.zeros(len(extents), np.int32), ["S"]))
    columns = {
        "word": Column.from_strings([token.word for token in tokens]),
        "pos": Column.from_strings([token.category for token in tokens]),
        "chunk": write_spans(derivation.chunks(), offsets, "iob2"),
        "clause": write_brackets(clauses, len(tokens)),
    }
    return Corpus(columns, offsets, name=name, separator=" ")
