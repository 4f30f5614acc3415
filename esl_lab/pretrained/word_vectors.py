"""One vector for each word, whatever its sentence."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Floats, Ints, checked
from esl_lab.corpus.table import Column, normalised
from esl_lab.errors import EslError, EslWarning
from esl_lab.pretrained.checksums import checksum_of, find_by_checksum
from esl_lab.pretrained.pieces import plain_spelling
from esl_lab.pretrained.settings import VectorSettings
from esl_lab.pretrained.source import Progress
from esl_lab.pretrained.vector_file import read_vectors

_POOR_COVERAGE = 0.7


def vector_file_of(settings: VectorSettings) -> Path:
    """The file itself or, if the settings give its checksum, a copy of it."""
    path = Path(settings.file).expanduser()
    if settings.checksum and (found := find_by_checksum(settings.file, settings.checksum)):
        return found
    if not path.is_file():
        raise EslError(f"{path}: no such file of vectors")
    if settings.checksum:
        raise EslError(f"{path} has changed: its checksum is not {settings.checksum}")
    return path


def _spellings(word: str) -> tuple[str, str, str]:
    """The forms under which a word is looked up, in order."""
    return word, word.lower(), plain_spelling(word)


@lru_cache(maxsize=2)
def _read(path: Path, checksum: str, max_words: int, wanted: frozenset[str]) -> tuple[list[str], Floats]:
    """Seeds and trials read a file once between them. The `checksum` makes a changed file be read again."""
    return read_vectors(path, max_words, wanted)


class WordVectors:
    """The part of a file of vectors that a model keeps, so that it needs the file no more."""

    is_contextual = False

    def __init__(self, name: str, words: list[str], table: Floats) -> None:
        self.name = name
        self.width = table.shape[1]
        self._table = table
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def open(cls, settings: VectorSettings, training_words: Column) -> Self:
        path = vector_file_of(settings)
        # A column that was cut from a larger one may list words that it does not use.
        used = training_words.take(np.arange(len(training_words.codes)))
        wanted = frozenset(form for word in normalised(used.values) for form in _spellings(word))
        vectors = cls(path.name, *_read(path, checksum_of(path), settings.max_words, wanted))
        is_covered = vectors._rows_of(used)[used.codes] >= 0
        if len(is_covered) and is_covered.mean() < _POOR_COVERAGE:
            message = f"{settings.file} has vectors for only {is_covered.mean():.0%} of the training tokens"
            warnings.warn(f"{message}. Is it for this language?", EslWarning, stacklevel=2)
        return vectors

    def _rows_of(self, words: Column) -> Ints:
        """The row of each distinct word, or -1."""
        rows = self._rows
        found = [
            next((rows[form] for form in _spellings(word) if form in rows), -1)
            for word in normalised(words.values)
        ]
        return np.array(found, np.int32)

    def vectors_of(
        self, words: Column, offsets: Ints, progress: Progress | None = None
    ) -> tuple[Ints, Floats]:
        """The table has only these words' vectors, so that a short text costs little."""
        rows = self._rows_of(words)
        is_known = rows >= 0
        renumbered = np.where(is_known, np.cumsum(is_known) - 1, -1).astype(np.int32)
        return renumbered[words.codes], self._table[rows[is_known]]

    def to_state(self) -> dict[str, Any]:
        return {"kind": "vectors", "name": self.name, "words": list(self._rows), "table": self._table}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        words = state["words"]
        return cls(state["name"], words, checked(state["table"], np.float16, (len(words), None)))
