"""Reading a corpus of any size a block at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from esl_lab.arrays import offsets_of
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

BLOCK_CHARACTERS = 1 << 19

_SENTENCE_END = re.compile(r"\n[ \t]*\n")
_DOCUMENT_START = re.compile(r"\n(?=[ \t]*(?:# ?begin document|# newdoc|-DOCSTART-))")
_LINE_END = re.compile(r"\n")
_TOKEN = re.compile(r"[^ \t]+")
_HEADER = re.compile(r"\s*(#columns\s.*\n)")


def _blocks(chunks: Iterable[str], boundary: re.Pattern[str], size: int) -> Iterator[tuple[int, str]]:
    """Texts of about `size` characters that end at a boundary, each with the number of lines before it."""
    pieces: list[str] = []
    held = n_lines = 0
    for chunk in chunks:
        while found := boundary.search(chunk, max(size - held, 0)):
            text = "".join([*pieces, chunk[: found.end()]])
            yield n_lines, text
            pieces, held, n_lines, chunk = [], 0, n_lines + text.count("\n"), chunk[found.end() :]
        pieces.append(chunk)
        held += len(chunk)
    yield n_lines, "".join(pieces)


def stream_corpus(
    chunks: Iterable[str], name: str, by_document: bool = False, size: int = BLOCK_CHARACTERS
) -> Iterator[Corpus]:
    """Consecutive parts of a file, cut between sentences, or between documents if they must stay whole."""
    chunks = iter(chunks)
    opening = next(chunks, "")
    by_document |= bool(re.search(r"^# ?begin document|^word\s+pos\s+dep|^\[features", opening[:5000], re.M))
    header = found[1] if (found := _HEADER.match(opening)) else ""
    first: Corpus | None = None
    boundary = _DOCUMENT_START if by_document else _SENTENCE_END
    for n_lines, text in _blocks(chain([opening], chunks), boundary, size):
        if n_lines and header:
            text, n_lines = header + text, n_lines - 1
        try:
            corpus = parse_corpus(text, name)
        except EslError:
            # Read again in its place, so that the message has the file's own line number.
            parse_corpus("\n" * n_lines + text, name)
            raise
        if corpus.lines is not None:
            corpus = replace(corpus, lines=corpus.lines + np.int64(n_lines))
        if corpus.n_tokens == 0:
            continue
        first = first or corpus.select([0])
        if (corpus.format, len(corpus.columns)) != (first.format, len(first.columns)):
            width, wanted = len(corpus.columns), len(first.columns)
            raise EslError(f"{corpus.locate(0)}: {width} columns where the first line has {wanted}")
        yield corpus


def stream_lines(chunks: Iterable[str], name: str, size: int = BLOCK_CHARACTERS) -> Iterator[Corpus]:
    """Consecutive parts of a file with a tokenised sentence on each line, as a `word` column."""
    for n_lines, text in _blocks(chunks, _LINE_END, size):
        sentences = [_TOKEN.findall(line) for line in text.split("\n")]
        lengths = np.array(list(map(len, sentences)))
        words = Column.from_strings(list(chain.from_iterable(sentences)))
        lines = np.repeat(np.arange(len(lengths)) + n_lines + 1, lengths)
        yield Corpus({"word": words}, offsets_of(lengths[lengths > 0]), name=name, lines=lines)
