"""What every file format provides."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Self

from esl_lab.corpus.table import Conventions, Corpus

SAMPLE_CHARACTERS = 1 << 18
"""A format is recognised from this much of a file, so a stream is read just as the whole file would be."""

_SENTENCE_END = re.compile(r"\n[ \t]*\n")
_DOCUMENT_START = re.compile(r"\n(?=[ \t]*(?:# ?begin document|# newdoc|-DOCSTART-))")
_TOKEN_LINE = re.compile(r"^[ \t]*([^# \t\n].*)", re.MULTILINE)


@dataclass(frozen=True)
class Format(Conventions, ABC):
    """A file format. An instance holds one file's dialect, so that the file is written as it was read."""

    is_plain: ClassVar[bool] = False
    opening: ClassVar[str]
    """A regular expression for the start of a file, where that is enough to recognise it."""

    is_continuation: bool = False
    """Whether the text is a later block of a stream, whose header is neither read nor written."""
    documents_before: int = 0
    """The number of documents in a stream's earlier blocks."""

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        """The dialect of a file that starts with the lines of `sample`, if it is in this format."""
        return cls() if re.match(r"\s*" + cls.opening, sample) else None

    @abstractmethod
    def read(self, text: str, name: str) -> Corpus:
        """The corpus in a text of this dialect, which may start with blank lines. `name` is for messages."""

    @abstractmethod
    def write(self, corpus: Corpus) -> str:
        """The text of a file that holds the corpus. Any columns that were added come last in it."""

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """A place after `start` where a stream can be cut between sentences, or between documents.

        `text` is any stretch of the file, so its first and last lines may be incomplete.
        """
        found = (_DOCUMENT_START if by_document else _SENTENCE_END).search(text, start)
        return found.end() if found else None


def sample_of(text: str) -> str:
    """The whole lines from which a format is recognised. A first line that is longer is taken whole."""
    if len(text) <= SAMPLE_CHARACTERS:
        return text
    return text[: text.rfind("\n", 0, SAMPLE_CHARACTERS) + 1] or text.partition("\n")[0]


def first_rows(sample: str, n_rows: int) -> list[str]:
    """The first lines that are neither blank nor start with `#`, without the blanks around them."""
    return [found[1].rstrip(" \t") for found in islice(_TOKEN_LINE.finditer(sample), n_rows)]
