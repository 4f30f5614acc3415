"""The corpora that are measured, and files cut from them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esl_lab import Corpus
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import render_corpus

CORPORA = {
    "pos": "mac_morpho",
    "chunk": "conll2000",
    "clause": "conll2001",
    "parse": "ud_portuguese_bosque",
    "quote": "litbank",
    "coref": "ontogum",
}
# In tokens. LitBank's first texts have few quotations. The kernel generator's time limits the large inputs.
SMALL = dict.fromkeys(CORPORA, 3_000) | {"quote": 10_000}
LARGE = {
    "pos": 200_000,
    "chunk": 150_000,
    "clause": 40_000,
    "parse": 20_000,
    "quote": 150_000,
    "coref": 25_000,
}

splits_of = cache(load_corpus)


class Files(NamedTuple):
    train: Path
    unseen: Path


@dataclass(frozen=True)
class Bench:
    folder: Path
    """For files, until the command ends."""
    quick: bool
    dev_only: bool

    @property
    def corpora(self) -> dict[str, str]:
        """Each task's."""
        return {"chunk": "sample"} if self.quick else CORPORA

    @property
    def held_out(self) -> str:
        """What peers are scored on."""
        return "development" if self.dev_only else "test"

    @property
    def passes(self) -> int:
        return 1 if self.quick else 3

    def write(self, name: str, corpus: Corpus) -> Path:
        path = self.folder / name
        if not path.exists():
            path.write_text(render_corpus(corpus), encoding="utf-8")
        return path

    def files(self, task: str, n_tokens: int | None = None) -> Files:
        """The task's training and development data, or their first tokens."""
        splits = splits_of(self.corpora[task])
        parts = {"train": splits.train, "dev": splits.dev}
        return Files(
            *(self.write(f"{task}-{n_tokens}.{part}", first(parts[part], n_tokens)) for part in parts)
        )


def first(corpus: Corpus, n_tokens: int | None) -> Corpus:
    """The fewest whole sentences, or documents where they are marked, that hold so many tokens."""
    if n_tokens is None or n_tokens >= corpus.n_tokens:
        return corpus
    return corpus.select(np.arange(corpus.units[np.searchsorted(corpus.offsets[corpus.units], n_tokens)]))


def token_strings(corpus: Corpus, columns: list[str]) -> list[list[Any]]:
    """Sentences as `Model.tag` takes them: of words, or of rows."""
    if len(columns) == 1:
        return corpus.sentences(columns[0])
    by_sentence = zip(*map(corpus.sentences, columns), strict=True)
    return [list(zip(*sentence, strict=True)) for sentence in by_sentence]
