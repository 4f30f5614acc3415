"""Reading word vectors as word2vec, GloVe and fastText write them in text."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.corpus.table import normalised
from esl_lab.errors import EslError
from esl_lab.files import text_chunks

_HEADER = re.compile(r"[0-9]+ +([0-9]+)")
_NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE)
_LARGEST_FLOAT16 = float(np.finfo(np.float16).max)
_FORMAT = "Each line must be a word and its numbers, as in the text formats of word2vec, GloVe and fastText."


def read_vectors(path: Path, max_words: int, wanted: Set[str]) -> tuple[list[str], Floats]:
    """The file's first `max_words` words and any later one that is `wanted`, with their vectors in float16.

    A repeated word keeps its first vector. The numbers of the words that are left out are only counted.
    """
    kept: dict[str, None] = {}
    tables = []
    width = n_words = 0
    for lines in _numbered_lines(path):
        if width == 0:
            width, has_header = _width_of(path, *lines[0])
            lines = lines[1:] if has_header else lines
        entries = [_split(path, number, line, width) for number, line in lines]
        words = normalised([word for word, _ in entries])
        chosen = []
        for word, (number, _), (_, numbers) in zip(words, lines, entries, strict=True):
            n_words += 1
            if (n_words <= max_words or word in wanted) and word not in kept:
                kept[word] = None
                chosen.append((number, numbers))
        if chosen:
            tables.append(_parsed(path, chosen, width))
    if n_words == 0:
        raise EslError(f"{path} has no vectors")
    return list(kept), np.concatenate([np.empty((0, width), np.float16), *tables])


def _numbered_lines(path: Path) -> Iterator[list[tuple[int, str]]]:
    """The lines that are not blank, some at a time. A no-break space belongs to its word."""
    unfinished: list[str] = []
    n_lines = 0
    for chunk in _chunks(path):
        *lines, rest = chunk.replace("\t", " ").split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished = []
        unfinished.append(rest)
        stripped = enumerate((line.rstrip(" ") for line in lines), n_lines + 1)
        if numbered := [(number, line) for number, line in stripped if line]:
            yield numbered
        n_lines += len(lines)


def _chunks(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            yield from text_chunks(file, str(path))
    except OSError as error:
        raise EslError(f"{path}: {error.strerror}") from error
    except EslError as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        raise EslError(
            f"{error} If the vectors are binary (.bin), get their text form (.vec or .txt)."
        ) from error
    yield "\n"


def _width_of(path: Path, number: int, first_line: str) -> tuple[int, bool]:
    """How many numbers each word has, and whether the first line is a header that says so."""
    if header := _HEADER.fullmatch(first_line.lstrip(" ")):
        width = int(header[1])
    else:
        fields = [field for field in first_line.split(" ")[1:] if field]
        width = 0
        while width < len(fields) and _NUMBER.fullmatch(fields[-1 - width]):
            width += 1
    if width == 0:
        raise EslError(f"{path}, line {number}: it holds no vector. {_FORMAT}")
    return width, header is not None


def _split(path: Path, number: int, line: str, width: int) -> tuple[str, str]:
    """A line's word, and the text of its numbers."""
    word, _, numbers = line.partition(" ")
    if numbers.count(" ") == width - 1 and numbers:
        return word, numbers
    fields = [field for field in numbers.split(" ") if field]
    rest_of_word, vector = fields[:-width], fields[-width:]
    # GloVe has words with spaces, such as ". . .". One like "route 66" can be told from a line that is too
    # long only where the vector's numbers have decimal points.
    is_too_long = False
    if rest_of_word and _NUMBER.fullmatch(rest_of_word[-1]):
        is_too_long = not (rest_of_word[-1].isdigit() and all("." in field for field in vector))
    if len(vector) < width or is_too_long:
        raise _ragged(path, number, len(fields), width)
    return " ".join([word, *rest_of_word]).lstrip(" "), " ".join(vector)


def _ragged(path: Path, number: int, found: int, width: int) -> EslError:
    return EslError(
        f"{path}, line {number}: {found} numbers, where the first line calls for {width}. {_FORMAT}"
    )


def _parsed(path: Path, lines: list[tuple[int, str]], width: int) -> Floats:
    """The vectors of some numbered lines, each without its word."""
    try:
        table = np.loadtxt([text for _, text in lines], np.float32, comments=None, delimiter=" ", ndmin=2)
        # This is false for NaN too.
        if (np.abs(table) <= _LARGEST_FLOAT16).all():
            return table.astype(np.float16)
    except ValueError:
        pass
    for number, text in lines:
        fields = [field for field in text.split(" ") if field]
        if len(fields) != width:
            raise _ragged(path, number, len(fields), width)
        for field in fields:
            if not (_NUMBER.fullmatch(field) and abs(float(field)) <= _LARGEST_FLOAT16):
                limits = f"from -{_LARGEST_FLOAT16:.0f} to {_LARGEST_FLOAT16:.0f}"
                raise EslError(f"{path}, line {number}: {field[:20]!r} is not a number {limits}. {_FORMAT}")
    raise EslError(f"{path}, lines {lines[0][0]} to {lines[-1][0]} cannot be read. {_FORMAT}")
