"""CoNLL-U Plus, whose line `# global.columns = ID FORM ...` names any columns in any order."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from esl_lab.corpus.fields import AT_EACH_TAB, Lines
from esl_lab.corpus.formats.headers import column_names
from esl_lab.corpus.formats.token_lines import choose_cut, common_width
from esl_lab.corpus.formats.treebank import Treebank, padded, word_lines
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

_HEADER = re.compile(r"^[ \t]*# ?global\.columns[ \t]*=(.*)", re.MULTILINE)
_STANDARD_TITLES = {"word": "FORM", "pos": "UPOS"}


@dataclass(frozen=True)
class ConlluPlus(Treebank):
    description = "CoNLL-U Plus"

    titles: tuple[str, ...] = ()

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        found = _HEADER.search(sample)
        if not found or re.search(r"^[ \t]*[^#\s]", sample[: found.start()], re.MULTILINE):
            return None
        titles = tuple(found[1].split())
        if "word" not in column_names(titles):
            raise EslError(f"{name}: its # global.columns line names no FORM column")
        return cls(titles=titles)

    def read(self, text: str, name: str) -> Corpus:
        lines, names = Lines(text), tuple(column_names(self.titles))
        for line in np.flatnonzero(lines.starting_with("# global.columns")).tolist():
            if tuple(lines[line].partition("=")[2].split()) != self.titles:
                raise EslError(f"{name}, line {line + 1}: # global.columns differs from the file's first")
        is_comment = lines.starting_with("#")
        if names[0] != "id":
            # `#` is a word too, where it has a token's tabs after it.
            hashed = np.flatnonzero(is_comment)
            is_comment[hashed] = (lines.widths(hashed, AT_EACH_TAB) < len(names)) | (len(names) == 1)
        is_row = ~lines.is_blank & ~is_comment
        tokens = word_lines(lines, is_row, names.index("id")) if "id" in names else np.flatnonzero(is_row)
        cut, widths = choose_cut(lines, tokens, AT_EACH_TAB)
        width = common_width(lines, tokens, widths, name) if len(tokens) else len(names)
        if width < len(names):
            place = f"{name}, line {tokens[0] + 1}"
            raise EslError(f"{place}: {width} columns where # global.columns names {len(names)}")
        columns = dict(zip(padded(names, width), lines.columns(tokens, cut, width), strict=True))
        return self.assemble(lines, tokens, columns, name)

    def write(self, corpus: Corpus) -> str:
        added = [
            _STANDARD_TITLES.get(name, name.upper()) for name in list(corpus.columns)[len(self.titles) :]
        ]
        header = " ".join(["# global.columns =", *self.titles, *added])
        if added:
            notes = {side: _widened(note, header, len(corpus.columns)) for side, note in corpus.notes.items()}
            corpus = replace(corpus, notes=notes)
        text = super().write(corpus)
        has_header = self.is_continuation or self.recognise(text, corpus.name)
        return text if has_header else f"{header}\n{text}"


def _widened(note: Column, header: str, width: int) -> Column:
    """The note with the new header, and with `_` in the added columns of multiword tokens and empty nodes."""

    def widened(line: str) -> str:
        if _HEADER.match(line):
            return header
        return line + "\t_" * (width - 1 - line.count("\t")) if line and line[0] != "#" else line

    return note.with_values(["\n".join(map(widened, text.split("\n"))) for text in note.values])
