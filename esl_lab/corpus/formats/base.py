"""What every file format provides."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from esl_lab.corpus.table import Conventions, Corpus


@dataclass(frozen=True)
class Format(Conventions, ABC):
    """A file format. An instance holds one file's dialect, so that it is written as it was read."""

    is_plain: ClassVar[bool] = False
    opening: ClassVar[str]
    """A regular expression for the start of a file, where that is enough to recognise it."""

    @classmethod
    def recognise(cls, text: str) -> Self | None:
        """The dialect of this text, if it is in this format."""
        return cls() if re.match(r"\s*" + cls.opening, text) else None

    @abstractmethod
    def read(self, text: str, name: str) -> Corpus:
        """The corpus in a text that this dialect was recognised in. `name` is for messages."""

    @abstractmethod
    def write(self, corpus: Corpus) -> str:
        """The text of a file that holds the corpus."""
