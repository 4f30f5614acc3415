"""A corpus from whatever Python callers hold: lists of tokens, or a pandas table."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from esl_lab.corpus.formats import from_table
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError

if TYPE_CHECKING:
    import pandas as pd

CorpusLike: TypeAlias = "Corpus | pd.DataFrame | Iterable[Sequence[str | Sequence[str]]]"
"""A corpus, a table with a token on each row, or sentences of words or of rows such as `("He", "PRP")`."""


def is_table(data: Any) -> bool:
    """Whether it is a pandas table. A program that has not imported pandas has none, and need not wait."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def as_corpus(data: Any) -> Corpus:
    """The corpus in anything that is `CorpusLike`."""
    if isinstance(data, Corpus):
        return data
    if is_table(data):
        return from_table(data)
    if isinstance(data, str | os.PathLike):
        raise EslError("give a corpus, a pandas table or lists of tokens; read_corpus(path) reads a file")
    try:
        return Corpus.from_sentences(data)
    except TypeError:
        raise EslError(
            "give a corpus, a pandas table, or sentences that are lists of words or of rows of strings"
        ) from None
