"""Reading and writing a token on each line, which most formats share."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.fields import AT_BLANKS, Lines
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError

DOCSTART = "-DOCSTART-"


def choose_cut(lines: Lines, tokens: Ints, at_tabs: int) -> tuple[int, Ints]:
    """Tabs, where most lines have them, so that a word may hold a space; and each line's width."""
    by_blanks = lines.widths(tokens, AT_BLANKS)
    sample = tokens[:: len(tokens) // 100 + 1]
    if 2 * np.count_nonzero(lines.widths(sample, at_tabs) > 1) <= len(sample):
        return AT_BLANKS, by_blanks
    by_tabs = lines.widths(tokens, at_tabs)
    # When every line has as many blank-separated fields, its spaces are separators too.
    if len(tokens) > 1 and by_blanks.min() == by_blanks.max() >= by_tabs.max():
        return AT_BLANKS, by_blanks
    return at_tabs, by_tabs


def common_width(lines: Lines, tokens: Ints, widths: Ints, name: str) -> int:
    if len(tokens) == 0:
        return 1
    counts = np.bincount(widths)
    width = int(widths[0] if counts[widths[0]] == counts.max() else counts.argmax())
    if (widths != width).any():
        odd = int(np.argmax(widths != width))
        raise EslError(
            f"{name}, line {tokens[odd] + 1}: {widths[odd]} column{'s' * int(widths[odd] != 1)} where other "
            f"lines have {width}: {lines[tokens[odd]][:80]!r}. Each line must hold one token, with tabs "
            "between its columns if a word has spaces. To predict a sentence a line, use --lines."
        )
    if width > MAX_COLUMNS:
        raise EslError(f"{name}, line {tokens[0] + 1}: {width:,} columns, over the limit of {MAX_COLUMNS:,}")
    return width


def assemble(
    lines: Lines, tokens: Ints, columns: dict[str, Column], starts_document: Flags, breaks: Flags, name: str
) -> Corpus:
    """A corpus of the `tokens` lines, cut into sentences at `breaks`. Any other line is kept as a note."""
    blocks = np.cumsum(breaks)
    firsts = np.flatnonzero(np.diff(blocks[tokens], prepend=-1))
    documents = None
    if starts_document.any():
        owners = np.cumsum(starts_document)[tokens[firsts]]
        documents = np.append(np.flatnonzero(np.diff(owners, prepend=-1)), len(firsts))

    is_other = ~lines.is_blank
    is_other[tokens] = False
    others = np.flatnonzero(is_other) if len(tokens) else tokens
    texts: dict[str, dict[int, str]] = {"before": defaultdict(str), "after": defaultdict(str)}
    is_blank = np.append(lines.is_blank, True)
    for line, following in zip(others.tolist(), np.searchsorted(tokens, others).tolist(), strict=True):
        in_last_block = following > 0 and blocks[tokens[following - 1]] == blocks[line]
        if following < len(tokens) and (blocks[tokens[following]] == blocks[line] or not in_last_block):
            texts["before"][following] += lines[line] + ("\n\n" if is_blank[line + 1] else "\n")
        else:
            texts["after"][following - 1] += ("\n\n" if is_blank[line - 1] else "\n") + lines[line]
    notes = {}
    for side, by_token in texts.items():
        if by_token:
            distinct = Column.from_strings(["", *by_token.values()])
            codes = np.zeros(len(tokens), np.int32)
            codes[list(by_token)] = distinct.codes[1:]
            notes[side] = Column(codes, distinct.values)
    offsets = np.append(firsts, len(tokens))
    return Corpus(columns, offsets, documents, name, notes=notes, lines=(tokens + 1).astype(np.int32))


def render_columns(corpus: Corpus) -> str:
    columns = list(corpus.columns.values())
    separator = corpus.separator
    if any(" " in value for column in columns for value in column.values):
        separator = "\t"
    line_ends = np.zeros(corpus.n_tokens, np.int32)
    line_ends[corpus.offsets[1:][np.diff(corpus.offsets) > 0] - 1] = 1
    before = corpus.note("before")
    pieces: list[tuple[Ints, Sequence[str]]] = [
        (before.codes, [_pad_document_starts(text, len(columns), separator) for text in before.values]),
        *((column.codes, [value + separator for value in column.values]) for column in columns[:-1]),
        (columns[-1].codes, columns[-1].values),
        (corpus.note("after").codes, corpus.note("after").values),
        (line_ends, ["\n", "\n\n"]),
    ]
    cells = np.column_stack([np.array(values, object)[codes] for codes, values in pieces if any(values)])
    return "".join(cells.ravel().tolist())


def _pad_document_starts(text: str, width: int, separator: str) -> str:
    """Scorers want a `-DOCSTART-` line as wide as the others, also when a column has been added."""
    if not text.startswith(DOCSTART):
        return text
    return "\n".join(
        line + (separator + "O") * (width - len(line.split())) if line else "" for line in text.split("\n")
    )
