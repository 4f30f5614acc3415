"""Reading and writing a token on each line, which most formats share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from esl_lab.advice import offers
from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.fields import AT_BLANKS, Lines
from esl_lab.corpus.spelling import is_span_tag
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
    refuse_other_widths(lines, tokens, widths, np.full(1, width), name)
    if width > MAX_COLUMNS:
        raise EslError(f"{name}, line {tokens[0] + 1}: {width:,} columns, over the limit of {MAX_COLUMNS:,}")
    return width


def refuse_other_widths(lines: Lines, tokens: Ints, widths: Ints, expected: Ints, name: str) -> None:
    """Raise an error at the first token line whose number of columns is not the one expected."""
    is_odd = widths != expected
    if not is_odd.any():
        return
    odd = int(is_odd.argmax())
    found, wanted = int(widths[odd]), int(np.broadcast_to(expected, widths.shape)[odd])
    line = lines.untrimmed(tokens[odd])
    raise EslError(
        f"{name}, line {tokens[odd] + 1}: {found} column{'s' * (found != 1)} where other lines have "
        f"{wanted}: {line[:80]!r}. {_likely_cause(line, found, wanted)}"
    )


def _likely_cause(line: str, found: int, wanted: int) -> str:
    cells = [cell.strip(" ") for cell in line.split("\t")]
    if line.startswith("#"):
        return "If it is a comment, write it as `# key = value`, above its sentence."
    if len(cells) == wanted > found:
        empty = cells.index("")
        if empty == 0 or (empty == 1 and cells[0].isdecimal() and wanted > 2):
            return "Its word is empty. Fill it in, or remove the line."
        return f"Its column {empty + 1} is empty. Fill it in, with _ if it has no value."
    if found == wanted - 1 and line.startswith(" ") and is_span_tag(line.split()[-1] if line.split() else ""):
        return "Its word is empty, or is a space. Fill it in, or remove the line."
    if found > wanted > 1 and all(map(is_span_tag, line.split()[wanted - 1 :])):
        return "It has two tags on one token. Keep one, or give each layer of tags a column on every line."
    cause = "Each line must hold one token, with tabs between its columns if a word has spaces."
    return (
        f"{cause} For raw text, use --text; for a tokenised sentence a line, use --lines."
        if offers("lines")
        else cause
    )


def sparse_note(texts: Mapping[int, str], n_tokens: int) -> Column:
    """A note that holds these tokens' texts, and nothing for the others."""
    distinct = Column.from_strings(["", *texts.values()])
    codes = np.zeros(n_tokens, np.int32)
    codes[list(texts)] = distinct.codes[1:]
    return Column(codes, distinct.values)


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
    notes = {side: sparse_note(by_token, len(tokens)) for side, by_token in texts.items() if by_token}
    offsets = np.append(firsts, len(tokens))
    return Corpus(columns, offsets, documents, name, notes=notes, lines=(tokens + 1).astype(np.int32))


def render_columns(corpus: Corpus) -> str:
    columns = list(corpus.columns.values())
    separator = corpus.separator
    if any(" " in "".join(column.values) for column in columns):
        separator = "\t"
    line_ends = np.zeros(corpus.n_tokens, np.int32)
    line_ends[corpus.offsets[1:][np.diff(corpus.offsets) > 0] - 1] = 1
    before = corpus.note("before")
    return joined(
        [
            Column(
                before.codes, [_pad_document_starts(text, len(columns), separator) for text in before.values]
            ),
            *(
                Column(column.codes, [value + separator for value in column.values])
                for column in columns[:-1]
            ),
            columns[-1],
            corpus.note("after"),
            Column(line_ends, ["\n", "\n\n"]),
        ]
    )


def joined(pieces: Sequence[Column]) -> str:
    """The text that has, for each token in turn, its string in each of the pieces."""
    filled = [np.array(piece.values, object)[piece.codes] for piece in pieces if any(piece.values)]
    return "".join(np.column_stack(filled).ravel().tolist()) if filled else ""


def _pad_document_starts(text: str, width: int, separator: str) -> str:
    """Scorers want a `-DOCSTART-` line as wide as the others, also when a column has been added."""
    if DOCSTART not in text:
        return text
    return "\n".join(
        line + (separator + "O") * (width - len(line.split())) if line.startswith(DOCSTART) else line
        for line in text.split("\n")
    )
