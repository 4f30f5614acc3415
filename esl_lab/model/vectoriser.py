"""The vectors that a model gives its tokens: those of its sources, side by side and whitened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import Corpus
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.errors import EslError
from esl_lab.model.whitening import Whitening
from esl_lab.pretrained import Progress, Source, open_sources, sources_from_state
from esl_lab.tasks.derived import numbers_in
from esl_lab.tasks.settings import Settings

# A larger number would overflow float32 when it is squared. Like infinity, it counts as missing.
_LARGEST = 1e18


@dataclass(frozen=True, eq=False)
class _RawVectors:
    """One corpus's vectors as the sources gave them. Tokens that are alike in every source share a row."""

    rows: Ints
    """Each token's row."""
    source_rows: Ints
    """[row, source]: the row in that source's own table, or -1."""
    tables: Sequence[Floats]

    @classmethod
    def of(cls, found: Sequence[tuple[Ints, Floats]]) -> "_RawVectors":
        by_token = np.column_stack([rows for rows, _ in found])
        distinct, rows = np.unique(by_token, axis=0, return_inverse=True)
        return cls(rows.ravel().astype(np.int32), distinct, [table for _, table in found])

    def take(self, rows: Ints) -> Floats:
        """These rows, with NaN where a source has no vector."""
        blocks = []
        for table, own in zip(self.tables, self.source_rows[rows].T, strict=True):
            block = np.full((len(rows), table.shape[1]), np.nan, np.float32)
            block[own >= 0] = table[own[own >= 0]]
            blocks.append(block)
        return np.hstack(blocks)

    def whitened(self, whitening: Whitening) -> TokenVectors:
        if sum(table.shape[1] for table in self.tables) != len(whitening.mean):
            raise EslError("the vectors are not of the length that the model was trained on")
        return TokenVectors(self.rows + 1, whitening.table(self.take, len(self.source_rows)))


@dataclass(frozen=True, eq=False)
class Vectoriser:
    word: str
    """The column that the sources read."""
    sources: list[Source]
    numeric: list[str]
    """The columns whose numbers follow the sources' vectors."""
    whitening: Whitening

    @classmethod
    def learn(
        cls, settings: Settings, train: Corpus, progress: Progress
    ) -> tuple["Vectoriser", TokenVectors]:
        """Also the training corpus's own vectors."""
        assert settings.dense is not None
        word = word_column(settings)
        sources = open_sources(settings.encoder, settings.vectors, train[word])
        numeric = settings.dense_columns
        raw = _raw_vectors(train, word, sources, numeric, progress)
        whitening = Whitening.learn(raw.take, raw.rows, settings.dense.whitening)
        return cls(word, sources, numeric, whitening), raw.whitened(whitening)

    def vectors_of(self, corpus: Corpus, progress: Progress | None = None) -> TokenVectors:
        return _raw_vectors(corpus, self.word, self.sources, self.numeric, progress).whitened(self.whitening)

    def to_state(self) -> dict[str, Any]:
        return {
            "word": self.word,
            "sources": [source.to_state() for source in self.sources],
            "numeric": self.numeric,
            "whitening": self.whitening.to_state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Vectoriser":
        sources = sources_from_state(state["sources"])
        return cls(state["word"], sources, list(state["numeric"]), Whitening.from_state(state["whitening"]))


def word_column(settings: Settings) -> str:
    """The input column that an encoder or a file of vectors is given."""
    return "word" if "word" in settings.input_columns else settings.input_columns[0]


def _raw_vectors(
    corpus: Corpus, word: str, sources: Sequence[Source], numeric: Sequence[str], progress: Progress | None
) -> _RawVectors:
    found = [source.vectors_of(corpus[word], corpus.offsets, progress) for source in sources]
    if numeric:
        numbers = np.column_stack([numbers_in(corpus, name) for name in numeric])
        found.append((np.arange(corpus.n_tokens), np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)))
    return _RawVectors.of(found)
