"""Plain columns under a line that names them."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from esl_lab.corpus.formats.plain import PlainColumns
from esl_lab.corpus.mentions import document_bounds
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError


@dataclass(frozen=True)
class NamedColumns(PlainColumns):
    """The first line is such as `#columns word coref quote`, and files that were joined may repeat it."""

    description = "named columns"
    is_plain = False
    opening = r"#columns\s"

    names: tuple[str, ...] = ()

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        if not super().recognise(sample, name):
            return None
        return cls(names=tuple(sample.lstrip().partition("\n")[0].split()[1:]))

    def read(self, text: str, name: str) -> Corpus:
        names = self.names
        header = r"^[ \t]*#columns" + "".join(rf"[ \t]+{re.escape(column)}" for column in names) + r"[ \t]*$"
        corpus = super().read(re.sub(header, "", text, flags=re.MULTILINE), name)
        if corpus.n_tokens == 0:
            corpus = replace(corpus, columns=dict.fromkeys(names, corpus["1"]))
        if not len(set(names)) == len(names) == len(corpus.columns):
            raise EslError(f"{name}: the #columns line must give {len(corpus.columns)} different names")
        return corpus.renamed(names)

    def write(self, corpus: Corpus) -> str:
        header = "" if self.is_continuation else f"#columns {' '.join(corpus.columns)}\n"
        return header + super().write(corpus)


def as_named(corpus: Corpus) -> Corpus:
    """The corpus as a file with a `#columns` line would give it, with `-DOCSTART-` before each document."""
    codes = np.zeros(corpus.n_tokens + 1, np.int32)
    codes[document_bounds(corpus)] = 1
    notes = {"before": Column(codes[:-1], ["", "-DOCSTART-\n\n"])}
    return replace(corpus, format=NamedColumns(), separator="\t", notes=notes)
