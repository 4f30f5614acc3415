"""One vector for each word, whatever its sentence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Floats, Ints, checked
from esl_lab.corpus.table import Column, normalised
from esl_lab.files import read_text
from esl_lab.pretrained.settings import VectorSettings
from esl_lab.pretrained.source import Progress


class WordVectors:
    is_contextual = False

    def __init__(self, name: str, words: list[str], table: Floats) -> None:
        self.name, self.table = name, table
        self.width = table.shape[1]
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def open(cls, settings: VectorSettings, training_words: Column) -> Self:
        lines = [line.split() for line in read_text(settings.file).splitlines()]
        vectors = {fields[0]: fields[1:] for fields in lines if len(fields) > 2}
        return cls(Path(settings.file).name, list(vectors), np.array(list(vectors.values()), np.float16))

    def vectors_of(
        self, words: Column, offsets: Ints, progress: Progress | None = None
    ) -> tuple[Ints, Floats]:
        rows = [self._rows.get(word, self._rows.get(word.lower(), -1)) for word in normalised(words.values)]
        return np.array(rows, np.int32)[words.codes], self.table

    def to_state(self) -> dict[str, Any]:
        return {"kind": "vectors", "name": self.name, "words": list(self._rows), "table": self.table}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        words = state["words"]
        return cls(state["name"], words, checked(state["table"], np.float16, (len(words), None)))
