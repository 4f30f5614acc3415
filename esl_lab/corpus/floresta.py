"""Chunks and clauses, derived from the constituency trees of Floresta Sintá(c)tica's Bosque.

docs/filtering-ranking.md states the rule.
"""

import re
from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Ints, offsets_of
from esl_lab.corpus.brackets import write_brackets
from esl_lab.corpus.schemes import Spans, write_spans
from esl_lab.corpus.table import Column, Corpus

_HEADING = re.compile(r"^#\d+ (\S+).*$", re.MULTILINE)
# A leaf's label and word, a node's label, or a closing bracket. A tree of one leaf is never closed.
_PIECE = re.compile(r"\((?: =+)?([^\s()]++)(?:\)| +([^\s()][^()\n]*)\)?)|\(([^\s()]+)\s*|\)")
_CATEGORY = re.compile(r"(.*)\+([a-z]+(?:-[a-z]+)?|\?)")
_PHRASES = {"np": "NP", "vp": "VP", "pp": "PP"}
_CLAUSES = {"fcl", "icl", "acl"}
_NOMINALS = {"n", "prop", "num", "pron-pers", "pron-indp", "pron-det"}
# A leaf with one of these functions is part of its parent, not a constituent of one word.
_PARTS = {"H", ">N", "N<", ">A", "A<", "NUM<"}
_NO_PHRASE = -1


@dataclass(frozen=True)
class _Node:
    start: int
    is_clause: bool
    phrase: int
    """The number of the deepest NP, VP or PP at or above it."""


class _Derivation:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.tags: list[str] = []
        self.phrase_of: list[int] = []
        self.is_punctuation: list[bool] = []
        self.phrase_types: list[str] = []
        self.clauses: set[tuple[int, int]] = set()

    def add_tree(self, text: str) -> None:
        """Brackets that close nothing are ignored, and nodes that are left open end with the sentence."""
        path: list[_Node] = []
        for leaf, word, label in _PIECE.findall(text):
            phrase = path[-1].phrase if path else _NO_PHRASE
            if leaf:
                self._add_leaf(leaf, word.split(), phrase)
            elif label:
                if "+" not in label:
                    # A few punctuation marks stand in the place of a node's label.
                    self._add_leaf(label, [], phrase)
                category = match[2] if (match := _CATEGORY.match(label)) else ""
                phrase = self._new_phrase(_PHRASES[category]) if category in _PHRASES else phrase
                path.append(_Node(len(self.words), category in _CLAUSES, phrase))
            elif path:
                self._close(path.pop())
        for node in path:
            self._close(node)

    def _add_leaf(self, label: str, fields: list[str], phrase: int) -> None:
        match = _CATEGORY.match(label) if fields else None
        word = fields[-1] if fields else label
        function, tag = match.groups() if match else ("", "?" if fields else word)
        if function.strip("-") == "P":
            phrase = self._new_phrase("VP")
        elif tag in _NOMINALS and (phrase == _NO_PHRASE or function.strip("-") not in _PARTS):
            phrase = self._new_phrase("NP")
        elif tag == "v-fin" and phrase == _NO_PHRASE:
            phrase = self._new_phrase("VP")
        self.words.append(word)
        self.tags.append(tag)
        self.phrase_of.append(phrase)
        self.is_punctuation.append(not fields)

    def _new_phrase(self, kind: str) -> int:
        self.phrase_types.append(kind)
        return len(self.phrase_types) - 1

    def _close(self, node: _Node) -> None:
        if node.is_clause and node.start < len(self.words):
            self.clauses.add((node.start, len(self.words)))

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
    derivation, identifiers, lengths = _Derivation(), [], []
    parts = _HEADING.split(text)
    for identifier, tree in zip(parts[1::2], parts[2::2], strict=True):
        before = len(derivation.words)
        derivation.add_tree(tree)
        if len(derivation.words) > before:
            identifiers.append(identifier)
            lengths.append(len(derivation.words) - before)
    offsets = offsets_of(lengths)
    extents: Ints = np.array(sorted(derivation.clauses), np.int64).reshape(-1, 2)
    clauses = Spans(extents[:, 0], extents[:, 1], Column(np.zeros(len(extents), np.int32), ["S"]))
    columns = {
        "word": Column.from_strings(derivation.words),
        "pos": Column.from_strings(derivation.tags),
        "chunk": write_spans(derivation.chunks(), offsets, "iob2"),
        "clause": write_brackets(clauses, len(derivation.words)),
    }
    return Corpus(columns, offsets, name=name, separator=" "), identifiers
