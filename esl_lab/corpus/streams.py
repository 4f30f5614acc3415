"""Reading a corpus of any size a block at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import cast

import numpy as np

from esl_lab.arrays import offsets_of
from esl_lab.corpus.formats import read_as, recognise_format
from esl_lab.corpus.formats.base import SAMPLE_CHARACTERS, Format
from esl_lab.corpus.mentions import document_bounds
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

BLOCK_CHARACTERS = 1 << 20

_TOKEN = re.compile(r"[^ \t]+")


def _blocks(
    chunks: Iterable[str], next_cut: Callable[[str, int], int | None], size: int
) -> Iterator[tuple[int, str]]:
    """Texts of about `size` characters that end at a cut, each with the number of lines before it."""
    pieces: list[str] = []
    held = n_lines = 0
    for chunk in chunks:
        while cut := next_cut(chunk, max(size - held, 0)):
            text = "".join([*pieces, chunk[:cut]])
            yield n_lines, text
            pieces, held, n_lines, chunk = [], 0, n_lines + text.count("\n"), chunk[cut:]
        pieces.append(chunk)
        held += len(chunk)
    yield n_lines, "".join(pieces)


def line_blocks(chunks: Iterable[str], size: int = BLOCK_CHARACTERS) -> Iterator[tuple[int, str]]:
    """Texts of about `size` characters that hold whole lines, each with the number of lines before it."""
    return _blocks(chunks, lambda text, start: text.find("\n", start) + 1, size)


def peek(chunks: Iterable[str]) -> tuple[str, Iterator[str]]:
    """Enough of a stream's start to recognise its format, and then the whole stream again."""
    chunks, opening = iter(chunks), ""
    for chunk in chunks:
        opening += chunk
        if len(opening) > SAMPLE_CHARACTERS and "\n" in opening:
            break
    return opening, chain([opening], chunks)


def stream_corpus(
    chunks: Iterable[str], name: str, by_document: bool = False, size: int = BLOCK_CHARACTERS
) -> Iterator[Corpus]:
    """Consecutive parts of a file, cut between sentences, or between documents if they must stay whole.

    Written one after another, the parts give the file's text.
    """
    opening, chunks = peek(chunks)
    dialect = recognise_format(opening, name)
    next_cut = partial(dialect.next_cut, by_document=by_document)
    width = None
    for n_lines, text in _blocks(chunks, next_cut, size):
        try:
            corpus = read_as(dialect, text, name)
        except EslError:
            # Read again in its place, so that the message has the file's own line number.
            read_as(dialect, "\n" * n_lines + text, name)
            raise
        if corpus.lines is not None:
            corpus = replace(corpus, lines=corpus.lines + np.int64(n_lines))
        if corpus.n_tokens == 0:
            continue
        width = width or len(corpus.columns)
        if len(corpus.columns) != width:
            raise EslError(
                f"{corpus.locate(0)}: {len(corpus.columns)} columns where the first line has {width}"
            )
        yield corpus
        n_documents = dialect.documents_before + len(document_bounds(corpus)) - 1
        dialect = replace(cast(Format, corpus.format), is_continuation=True, documents_before=n_documents)


def stream_lines(chunks: Iterable[str], name: str, size: int = BLOCK_CHARACTERS) -> Iterator[Corpus]:
    """Consecutive parts of a file with a tokenised sentence on each line, as a `word` column."""
    for n_lines, text in line_blocks(chunks, size):
        sentences = [_TOKEN.findall(line) for line in text.split("\n")]
        lengths = np.array(list(map(len, sentences)))
        words = Column.from_strings(list(chain.from_iterable(sentences)))
        lines = np.repeat(np.arange(len(lengths)) + n_lines + 1, lengths)
        yield Corpus({"word": words}, offsets_of(lengths[lengths > 0]), name=name, lines=lines)
