"""Plain columns under a line that names them."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.plain import PlainColumns
from esl_lab.corpus.formats.token_lines import render_columns
from esl_lab.corpus.mentions import document_bounds
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError


class NamedColumns(Format):
    description = "named columns"
    opening = r"#columns\s"

    def read(self, text: str, name: str) -> Corpus:
        """Plain columns under a line such as `#columns word coref quote`, which joined files may repeat."""
        names = text.lstrip().partition("\n")[0].split()[1:]
        header = r"^[ \t]*#columns" + "".join(rf"[ \t]+{re.escape(column)}" for column in names) + r"[ \t]*$"
        corpus = PlainColumns().read(re.sub(header, "", text, flags=re.MULTILINE), name)
        if corpus.n_tokens == 0:
            corpus = replace(corpus, columns=dict.fromkeys(names, corpus["1"]))
        if not len(set(names)) == len(names) == len(corpus.columns):
            raise EslError(f"{name}: the #columns line must give {len(corpus.columns)} different names")
        return replace(corpus.renamed(names), format=self)

    def write(self, corpus: Corpus) -> str:
        return f"#columns {' '.join(corpus.columns)}\n" + render_columns(corpus)


def as_named(corpus: Corpus) -> Corpus:
    """The corpus as a file with a `#columns` line would give it, with `-DOCSTART-` before each document."""
    codes = np.zeros(corpus.n_tokens + 1, np.int32)
    codes[document_bounds(corpus)] = 1
    notes = {"before": Column(codes[:-1], ["", "-DOCSTART-\n\n"])}
    return replace(corpus, format=NamedColumns(), separator="\t", notes=notes)
