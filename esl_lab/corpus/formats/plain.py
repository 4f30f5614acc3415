"""Plain columns: a token on each line, and a blank line after each sentence."""

from dataclasses import replace

import numpy as np

from esl_lab.corpus.fields import AT_BLANKS, AT_TAB_RUNS, Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.token_lines import DOCSTART, assemble, choose_cut, common_width, render_columns
from esl_lab.corpus.table import Corpus


class PlainColumns(Format):
    """What a file is taken for when no other format recognises it."""

    is_plain = True
    opening = ""

    def read(self, text: str, name: str) -> Corpus:
        lines = Lines(text)
        starts_document = lines.starting_with(DOCSTART)
        tokens = np.flatnonzero(~lines.is_blank & ~starts_document)
        cut, widths = choose_cut(lines, tokens, AT_TAB_RUNS)
        width = common_width(lines, tokens, widths, name)
        names = [str(number + 1) for number in range(width)]
        columns = dict(zip(names, lines.columns(tokens, cut, width), strict=True))
        corpus = assemble(lines, tokens, columns, starts_document, lines.is_blank | starts_document, name)
        has_tabs = cut != AT_BLANKS or len(tokens) == 0 or "\t" in lines[tokens[0]]
        return replace(corpus, format=self, separator="\t" if has_tabs else " ")

    def write(self, corpus: Corpus) -> str:
        return render_columns(corpus)
