"""Tables with a token on each row, as spreadsheets, pandas and R save them in CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of
from esl_lab.corpus.fields import Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.headers import usual_name
from esl_lab.corpus.formats.table_layout import (
    NUMBERED_VALUE,
    Role,
    Structure,
    find_roles,
    find_starts,
    is_header,
    names_sentences,
)
from esl_lab.corpus.formats.token_lines import DOCSTART, joined, sparse_note
from esl_lab.corpus.mentions import flagged
from esl_lab.corpus.spelling import is_span_tag
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError

SAMPLE_ROWS = 300
_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "vertical bar", " ": "space"}
_MOST_TITLE_LINES = 10
_ROWS_AT_ONCE = 200
_CUT_WINDOW = 1 << 13
_QUOTED_CELL = re.compile(r'^"[^"\t\n]+"\t"|(?:^|\t)"[^"\t\n]*""[^\t\n]*"(?:\t|$)', re.MULTILINE)


@dataclass(frozen=True)
class Table(Format):
    description = "a table"
    is_plain = True

    roles: tuple[Role, ...] = ()
    """For each column of the file, its name in the corpus or the structure that it holds."""
    header: tuple[str, ...] | None = None
    top: tuple[str, ...] = ()
    """The file's first lines as they stand: any titles, and then the header."""
    delimiter: str = ","
    uses_quotes: bool = True
    """False where `"` is a word like any other, as in a file that was joined by hand."""
    always_quoted: frozenset[int] = frozenset()
    """The positions of the columns whose cells are quoted even where they need not be."""

    @classmethod
    def with_roles(cls, roles: tuple[Role, ...], **dialect: Any) -> Self:
        structure = tuple(position for position, role in enumerate(roles) if isinstance(role, Structure))
        return cls(structure=structure, roles=roles, **dialect)

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        lines = sample.strip("\n").split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
        rows = [line for line in lines if line.strip() and not line.startswith(("#", DOCSTART))]
        # Beside tabs, commas and the like are part of the words and tags.
        has_tabs = 2 * sum("\t" in row.strip() for row in rows) > len(rows)
        for delimiter in ["\t"] if has_tabs else _DELIMITERS:
            is_common = 2 * sum(delimiter in row for row in rows) > len(rows)
            if is_common and (dialect := cls._recognise_with(delimiter, lines, name)):
                return dialect
        # Only its name tells a table of one column from a list of words.
        suffix = re.search(r"\.([ct]sv)(\.gz)?$", name.lower())
        if suffix and rows and not has_tabs and " " not in rows[0]:
            return cls._of_one_column(lines, "," if suffix[1] == "csv" else "\t")
        return None

    @classmethod
    def _of_one_column(cls, lines: list[str], delimiter: str) -> Self | None:
        rows = [_cells_of(line, delimiter) for line in lines]
        if len(rows[0]) == 1 and usual_name(rows[0][0]) == "word":
            return cls.with_roles(("word",), header=(rows[0][0],), top=(lines[0],), delimiter=delimiter)
        return cls.with_roles(("1",)) if delimiter == "," and max(map(len, rows)) == 1 else None

    @classmethod
    def _recognise_with(cls, delimiter: str, lines: list[str], name: str) -> Self | None:
        # Spaces make a table only under a header, and most files with spaces have none.
        if delimiter == " " and "word" not in map(usual_name, " ".join(lines[:_MOST_TITLE_LINES]).split()):
            return None
        cells = [_cells_of(line, delimiter) for line in lines]
        filled = [number for number, row in enumerate(cells) if any(row) and not _is_remark(row)]
        if not filled:
            return None
        width = Counter(len(cells[number]) for number in filled).most_common(1)[0][0]
        if not 1 < width <= MAX_COLUMNS:
            return None
        first = next((n for n in filled[:_MOST_TITLE_LINES] if sum(map(bool, cells[n])) > 1), filled[0])
        titles = cells[first]
        if len(titles) == width - 1 and "word" in map(usual_name, titles):
            # R leaves out the header of its row names.
            titles = ["", *titles]
        body = [n for n in filled if n > first and len(cells[n]) == width and cells[n] != cells[first]]
        columns = [[cells[number][position] for number in body] for position in range(width)]
        if len(titles) == width and is_header(titles, columns, delimiter):
            roles = find_roles(titles, columns, name)
            dialect = cls.with_roles(roles, header=tuple(titles), top=tuple(lines[: first + 1]))
        else:
            body = [number for number in filled if len(cells[number]) == width]
            columns = [[cells[number][position] for number in body] for position in range(width)]
            has_gaps = not all(line.strip() for line in lines)
            if not _is_bare_table([lines[number] for number in body], columns, delimiter, has_gaps):
                return None
            top = tuple(lines[:1]) if lines[0].startswith("sep=") else ()
            dialect = cls.with_roles(find_roles(None, columns, name), top=top)
        quoted = _needlessly_quoted([lines[number] for number in body], delimiter, width)
        return replace(dialect, delimiter=delimiter, always_quoted=quoted)

    def read(self, text: str, name: str) -> Corpus:
        lines = text.removesuffix("\n").split("\n")
        n_top = 0
        if self.top and not self.is_continuation:
            n_top = len(text) - len(text.lstrip("\n")) + len(self.top)
            lines[:n_top] = [""] * n_top
        cells, widths, uses_quotes = self._split(lines, text, name)
        starts = offsets_of(widths)[:-1]

        def cells_at(position: int, rows: Ints) -> Column:
            """A row that is too short has an empty cell there."""
            return cells.whole(np.where(position < widths[rows], starts[rows] + position, -1))

        is_token, is_docstart = widths > 0, np.zeros(len(lines), bool)
        words = cells_at(self.position_of_words, np.arange(len(lines)))
        title = self.header[self.position_of_words] if self.header else ""
        # Only a few rows can be anything but a sound token, and each of those gets a closer look.
        is_doubtful = (widths != len(self.roles)) | flagged(words, {"", DOCSTART, title}.__contains__)
        is_doubtful |= np.fromiter(map(str.startswith, lines, repeat("#")), bool, len(lines))
        for line in np.flatnonzero(is_token & is_doubtful).tolist():
            row = [cells[cell] for cell in range(starts[line], starts[line] + widths[line])]
            is_docstart[line] = DOCSTART in row
            is_token[line] = not is_docstart[line] and self._holds_token(row)
            if is_token[line]:
                self._check_width(row, lines[line], f"{name}, line {line + 1}")

        tokens = np.flatnonzero(is_token)
        columns = [cells_at(position, tokens) for position in range(len(self.roles))]
        corpus = replace(self, uses_quotes=uses_quotes).assemble(columns, tokens, is_docstart, name)
        return replace(corpus, notes=corpus.notes | _other_lines(lines, tokens, n_top))

    def _holds_token(self, row: Sequence[str]) -> bool:
        """Whether a row is neither empty, nor a comment, nor the header of a file that was joined on."""
        if not any(row):
            # A comma that nobody quoted leaves empty cells too, but one more of them.
            return len(row) == len(self.roles) + 1 and self.delimiter not in "\t "
        return len(self.roles) == 1 or (tuple(row) != self.header and not _is_remark(row))

    def _check_width(self, row: Sequence[str], line: str, place: str) -> None:
        """Spreadsheets add or leave out empty cells at the end of a row, which does no harm."""
        width = len(self.roles)
        is_short = any(role is not Structure.OTHER for role in self.roles[len(row) :])
        if not is_short and not any(row[width:]) and any(row):
            return
        if not _is_well_quoted(line, self.delimiter):
            raise _badly_quoted(line, place)
        problem = f"{len(row)} cell{'s' * (len(row) != 1)} where other rows have {width}: {line[:80]!r}."
        if not is_short:
            problem += f" A cell that holds a {_DELIMITERS[self.delimiter]} must be in quotes."
        raise EslError(f"{place}: {problem}")

    @property
    def position_of_words(self) -> int:
        return self.roles.index("word" if "word" in self.roles else "1")

    def assemble(self, columns: Sequence[Column], rows: Ints, marks_document: Flags, name: str) -> Corpus:
        """A corpus of these rows' cells. `marks_document` flags, among all rows, each `-DOCSTART-`."""
        is_blank = ~flagged(columns[self.position_of_words], bool)
        if is_blank.any():
            raise EslError(
                f"{name}, line {rows[is_blank.argmax()] + 1}: the word is empty. Fill it in, or remove the "
                "row. (pandas empties words such as NA and null, unless it reads with keep_default_na=False.)"
            )
        starts_sentence, starts_document = find_starts(self.roles, columns, np.diff(rows, prepend=-1) > 1)
        starts_document |= np.diff(np.cumsum(marks_document)[rows], prepend=0) > 0
        starts_sentence |= starts_document
        starts_sentence[:1] = True
        firsts = np.flatnonzero(starts_sentence)
        documents = None
        if starts_document.any():
            starts_document[0] = True
            documents = np.append(np.flatnonzero(starts_document[firsts]), len(firsts))
        return Corpus(
            {role: column for role, column in zip(self.roles, columns, strict=True) if isinstance(role, str)},
            np.append(firsts, len(rows)),
            documents,
            name,
            self,
            notes={f"column {position}": columns[position] for position in self.structure},
            lines=(rows + 1).astype(np.int32),
        )

    def _split(self, lines: list[str], text: str, name: str) -> tuple[Lines, Ints, bool]:
        """A line for each cell and then an empty one, each row's width, and whether quotes enclose cells."""
        has_quoted_cells = bool(self.always_quoted) or '""""' in text
        # Few programs quote between tabs, so there it takes a cell that can be nothing else.
        may_quote = (
            self.delimiter not in "\t " or '"' not in text or has_quoted_cells or _QUOTED_CELL.search(text)
        )
        if may_quote and (found := _split_lines(lines, self.delimiter, uses_quotes=True)):
            return *found, True
        if not has_quoted_cells and (found := _split_lines(lines, self.delimiter, uses_quotes=False)):
            return *found, False
        number = next(n for n, line in enumerate(lines) if not _is_well_quoted(line, self.delimiter))
        raise _badly_quoted(lines[number], f"{name}, line {number + 1}")

    def headed_columns(self, corpus: Corpus) -> list[tuple[str, Column]]:
        """All the columns of the table in order, each with its header or else its name."""
        names = corpus.file_columns
        titles = [*(self.header or ()), *names[len(self.header or ()) :]]
        return [
            (title or "", corpus.note(f"column {position}") if name is None else corpus[name])
            for position, (title, name) in enumerate(zip(titles, names, strict=True))
        ]

    def write(self, corpus: Corpus) -> str:
        titles, columns = zip(*self.headed_columns(corpus), strict=True)
        n_own = len(self.roles)
        pieces = [self._lines_before(corpus, len(columns))]
        for position, column in enumerate(columns):
            # An added column is quoted as the words are.
            cells = self._spelt(column.values, (position if position < n_own else self.position_of_words))
            ending = self.delimiter if position + 1 < len(columns) else "\n"
            pieces.append(Column(column.codes, [cell + ending for cell in cells]))
        pieces.append(self._widened(corpus.note("after"), len(columns)))
        return ("" if self.is_continuation else self._top(titles[n_own:])) + joined(pieces)

    def _top(self, added: Sequence[str]) -> str:
        """The lines above the first row, with the headers of any added columns."""
        if self.header is None:
            return "".join(f"{line}\n" for line in self.top)
        top = "\n".join(self.top) or self.delimiter.join(self._spelt(self.header, self.position_of_words))
        return self.delimiter.join([top, *self._spelt(added, self.position_of_words)]) + "\n"

    def _spelt(self, values: Sequence[str], position: int) -> list[str]:
        """Cells as they are written in the column at this position."""
        if not self.uses_quotes and not any(self.delimiter in value for value in values):
            return list(values)
        cells: list[str] = []
        quoting: Any = csv.QUOTE_ALL if position in self.always_quoted else csv.QUOTE_MINIMAL
        writer = csv.writer(SimpleNamespace(write=cells.append), delimiter=self.delimiter, quoting=quoting)
        writer.writerows(zip(values))
        # Alone on a row an empty cell is always quoted, which it need not be among others.
        return [cell.removesuffix("\r\n") if value else "" for cell, value in zip(cells, values, strict=True)]

    def _lines_before(self, corpus: Corpus, width: int) -> Column:
        """What stood above each row, or an empty line where nothing else would part two sentences."""
        before = self._widened(corpus.note("before"), width)
        if {Structure.SENTENCE, Structure.GROUP, Structure.COUNTER} & set(self.roles):
            return before
        codes, firsts = before.codes.copy(), corpus.offsets[1:-1]
        codes[firsts[~flagged(before, bool)[firsts]]] = len(before.values)
        return Column(codes, [*before.values, "\n"])

    def _widened(self, note: Column, width: int) -> Column:
        """The lines between rows, with each row of empty cells as wide as the table now is."""
        empty_row = re.compile(rf"^{re.escape(self.delimiter)}{{{len(self.roles) - 1}}}$", re.MULTILINE)
        if len(self.roles) == 1:
            return note
        return Column(note.codes, [empty_row.sub(self.delimiter * (width - 1), text) for text in note.values])

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """Only its cells say where a table's sentences end, so ever longer stretches of rows are read."""
        first, size = text.find("\n", start) + 1, _CUT_WINDOW
        while first > 0:
            stretch = text[first : text.rfind("\n", first, first + size) + 1]
            try:
                corpus = replace(self, is_continuation=True).read(stretch, "")
            except EslError:
                # The fault is reported when its block is read, with its own line number.
                return None
            units = corpus.documents if by_document else np.arange(len(corpus) + 1)
            if units is not None and len(units) > 2 and corpus.lines is not None:
                n_lines = int(corpus.lines[corpus.offsets[units[1]] - 1])
                return first + sum(map(len, stretch.split("\n")[:n_lines])) + n_lines
            if first + size >= len(text):
                break
            size *= 4
        return None


def _reader(lines: Sequence[str], delimiter: str, uses_quotes: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if uses_quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)


def _split_lines(lines: Sequence[str], delimiter: str, uses_quotes: bool) -> tuple[Lines, Ints] | None:
    """The cells, a line each, and each row's width; or `None` unless each line is one whole row."""
    reader = _reader(lines, delimiter, uses_quotes)
    pieces: list[str] = []
    widths: list[int] = []
    try:
        # A few rows at a time, because millions of small strings would not fit the processor's cache.
        while rows := list(islice(reader, _ROWS_AT_ONCE)):
            pieces.append("\n".join(chain(*rows, [""])))
            widths += map(len, rows)
    except csv.Error:
        return None
    return (Lines("".join(pieces)), np.array(widths)) if len(widths) == len(lines) else None


def _badly_quoted(line: str, place: str) -> EslError:
    if len(line) > csv.field_size_limit():
        return EslError(f"{place}: a cell is over the limit of {csv.field_size_limit():,} characters")
    return EslError(
        f"{place}: a quoted cell does not end at its closing quote, on the same line: {line[:80]!r}. "
        'A cell cannot hold a line break, and the word " is written """".'
    )


def _is_well_quoted(line: str, delimiter: str) -> bool:
    try:
        list(_reader([line], delimiter, uses_quotes=True))
    except csv.Error:
        return False
    return True


def _cells_of(line: str, delimiter: str) -> list[str]:
    """One line's cells. Quotes that enclose no cell are words."""
    try:
        cells: list[str] = next(_reader([line], delimiter, uses_quotes=True), [])
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip(" ") for cell in cells]


def _is_remark(cells: Sequence[str]) -> bool:
    """Whether a row is a comment, or Excel's line that names the delimiter."""
    return bool(re.match(r"sep=|# \S+ ?[=:]", cells[0]) or (cells[0].startswith("# ") and not any(cells[1:])))


def _is_bare_table(
    rows: Sequence[str], columns: Sequence[Sequence[str]], delimiter: str, has_gaps: bool
) -> bool:
    """Whether rows without a header are a table's, and not plain columns that hold the delimiter."""
    if delimiter == " ":
        return False
    if delimiter == "\t":
        if _QUOTED_CELL.search("\n".join(rows)) and all(_is_well_quoted(row, delimiter) for row in rows):
            return True
        # Plain columns have blank lines where a table has a sentence column.
        return not has_gaps and any(names_sentences(cells) for cells in columns[: min(2, len(columns) - 1)])
    if not any(re.search(r"[^\W\d]", cell) for cell in chain(*columns)):
        return False
    if len(rows) == 1:
        return all(cells[0] for cells in columns) and is_span_tag(columns[-1][0]) and " " not in columns[0][0]
    n_spaced = sum(
        not row.startswith('"') and any(" " in cell and not NUMBERED_VALUE.fullmatch(cell) for cell in cells)
        for row, cells in zip(rows, zip(*columns, strict=True), strict=True)
    )
    # Spaces on nearly every row part the columns, unless the rows are whole sentences.
    return n_spaced < 0.9 * len(rows) or len({len(row.split()) for row in rows}) > 2


def _needlessly_quoted(rows: Sequence[str], delimiter: str, width: int) -> frozenset[int]:
    """The positions of the columns whose filled cells are all in quotes, some without need."""
    split = [cells for row in rows if len(cells := row.split(delimiter)) == width]
    columns = [[cell.strip(" ") for cell in cells if cell] for cells in zip(*split, strict=True)]
    return frozenset(
        position
        for position, cells in enumerate(columns)
        if all(cell.startswith('"') for cell in cells) and any(re.fullmatch('"[^"]+"', c) for c in cells)
    )


def _other_lines(lines: Sequence[str], tokens: Ints, n_top: int) -> dict[str, Column]:
    """The lines that hold no token, as notes `before` the next one, or `after` the last."""
    if len(tokens) == 0:
        return {}
    starts = np.append(n_top, tokens + 1)
    ends = np.append(tokens, len(lines))
    gaps = np.flatnonzero(starts < ends)
    texts = {
        token: "\n".join(lines[start:end]) + "\n"
        for token, start, end in zip(gaps.tolist(), starts[gaps].tolist(), ends[gaps].tolist(), strict=True)
    }
    after = {len(tokens) - 1: texts.pop(len(tokens))} if len(tokens) in texts else {}
    return {"before": sparse_note(texts, len(tokens)), "after": sparse_note(after, len(tokens))}
