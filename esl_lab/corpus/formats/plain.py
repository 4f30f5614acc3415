"""Plain columns: a token on each line, a blank line after each sentence, and perhaps comments above it."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from esl_lab.corpus.fields import AT_BLANKS, AT_TAB_RUNS, Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.comments import find_comments
from esl_lab.corpus.formats.token_lines import DOCSTART, assemble, choose_cut, common_width, render_columns
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslWarning


@dataclass(frozen=True)
class PlainColumns(Format):
    """What a file is taken for when no other format recognises it."""

    is_plain = True
    opening = ""

    has_comments: bool = False

    def read(self, text: str, name: str) -> Corpus:
        lines = Lines(text)
        is_docstart = lines.starting_with(DOCSTART)
        is_row = ~lines.is_blank & ~is_docstart
        is_comment, doubtful = find_comments(lines, is_row, self.has_comments)
        tokens = np.flatnonzero(is_row & ~is_comment)
        cut, widths = choose_cut(lines, tokens, AT_TAB_RUNS)
        width = common_width(lines, tokens, widths, name)
        if doubtful and not self.is_continuation:
            message = (
                f"{name}, line {doubtful[0] + 1}: {lines[doubtful[0]][:80]!r} is read as a token, but may be "
                f"a comment ({len(doubtful):,} in all). Write a comment as `# key = value`."
            )
            warnings.warn(message, EslWarning, stacklevel=2)
        columns = {str(number): own for number, own in enumerate(lines.columns(tokens, cut, width), start=1)}
        starts_document = is_docstart
        if is_comment.any():
            starts_document = is_docstart | (is_comment & lines.starting_with("# newdoc"))
        corpus = assemble(lines, tokens, columns, starts_document, lines.is_blank | is_docstart, name)
        has_tabs = cut != AT_BLANKS or len(tokens) == 0 or "\t" in lines[tokens[0]]
        dialect = replace(self, has_comments=self.has_comments or bool(is_comment.any()))
        return replace(corpus, format=dialect, separator="\t" if has_tabs else " ")

    def write(self, corpus: Corpus) -> str:
        return render_columns(corpus)
