"""File formats. Each is a class in a module of its own, listed once in `FORMATS`."""

from dataclasses import replace

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.conll2012 import Conll2012
from esl_lab.corpus.formats.globoquotes import GloboQuotes
from esl_lab.corpus.formats.named import NamedColumns
from esl_lab.corpus.formats.plain import PlainColumns
from esl_lab.corpus.formats.quotrees import QuoTrees
from esl_lab.corpus.formats.treebank import TREEBANK_ALIASES, TREEBANK_COLUMNS, Treebank
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike, read_text
from esl_lab.signals import safe_interrupts

__all__ = [
    "FORMATS",
    "TREEBANK_ALIASES",
    "TREEBANK_COLUMNS",
    "as_plain",
    "as_treebank",
    "parse_corpus",
    "read_corpus",
    "render_corpus",
    "with_confidences",
]

FORMATS: list[type[Format]] = [Conll2012, NamedColumns, QuoTrees, GloboQuotes, Treebank, PlainColumns]
"""In the order in which they are tried."""


def read_corpus(path: PathLike, encoding: str = "utf-8") -> Corpus:
    """Read a plain or gzipped file, whose format is recognised from its contents."""
    return parse_corpus(read_text(path, encoding), str(path))


@safe_interrupts
def parse_corpus(text: str, name: str = "the corpus") -> Corpus:
    """Read text whose lines end in `\\n`, as `esl_lab.files.decode_text` gives it."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise EslError(f"{name}, line {line}: a NUL byte. If the file is UTF-16, use --encoding utf-16.")
    return next(filter(None, (kind.recognise(text) for kind in FORMATS))).read(text, name)


def render_corpus(corpus: Corpus) -> str:
    """The corpus as the text of a file in its own format."""
    return (corpus.format if isinstance(corpus.format, Format) else PlainColumns()).write(corpus)


def as_plain(corpus: Corpus) -> Corpus:
    """The same columns, to be taken and written as plain ones."""
    return replace(corpus, format=PlainColumns())


def as_treebank(corpus: Corpus) -> Corpus:
    """The same columns, to be taken and written as a treebank's."""
    return replace(corpus, format=Treebank(), separator="\t")


def with_confidences(corpus: Corpus, confidences: Floats) -> Corpus:
    """As a last column, or in MISC, since CoNLL-U must keep its ten. NaN is written `_`."""
    distinct, codes = np.unique(confidences.round(2) + 0.0, return_inverse=True)
    column = Column(
        codes.astype(np.int32), ["_" if np.isnan(value) else f"{value:.2f}" for value in distinct]
    )
    if "misc" not in corpus.columns:
        return corpus.with_columns({"confidence": column})
    kept = [
        [item for item in misc.split("|") if item != "_" and not item.startswith("Confidence=")]
        for misc in corpus["misc"].values
    ]
    pairs, codes = np.unique(corpus["misc"].codes * np.int64(len(distinct)) + codes, return_inverse=True)
    items = [
        [*kept[misc], f"Confidence={column.values[own]}"]
        for misc, own in zip(*np.divmod(pairs, len(distinct)), strict=True)
    ]
    return corpus.with_columns(
        {"misc": Column(codes.astype(np.int32), []).with_values(list(map("|".join, items)))}
    )
