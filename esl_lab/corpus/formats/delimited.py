"""Tables with a token on each row, as spreadsheets, pandas and R save them in CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.headers import is_known_name, usual_name
from esl_lab.corpus.formats.table_layout import (
    NUMBERED_VALUE,
    Role,
    Structure,
    find_roles,
    find_starts,
    is_structure_name,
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
# In this many rows, a real tag of the first row is likely to occur again.
_ROWS_FOR_RECURRENCE = 100
_ROWS_AT_ONCE = 500
_CUT_WINDOW = 1 << 13
_QUOTED_CELL = re.compile(r'^"[^"\t\n]+"\t"|(?:^|\t)"[^"\t\n]*""[^\t\n]*"(?:\t|$)', re.MULTILINE)


@dataclass(frozen=True)
class Table(Format):
    description = "a table"
    is_plain = True

    roles: tuple[Role, ...] = ()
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
        if rows and re.search(r"\.[ct]sv(\.gz)?$", name.lower()) and not any(" " in row for row in rows[:1]):
            return None if has_tabs else cls._of_one_column(lines, name)
        return None

    @classmethod
    def _of_one_column(cls, lines: list[str], name: str) -> Self | None:
        delimiter = "," if ".csv" in name.lower()[-7:] else "\t"
        first = _cells_of(lines[0], delimiter)
        if len(first) != 1:
            return None
        if usual_name(first[0]) == "word":
            return cls.with_roles(("word",), header=(first[0],), top=(lines[0],), delimiter=delimiter)
        return cls.with_roles(("1",)) if delimiter == "," else None

    @classmethod
    def _recognise_with(cls, delimiter: str, lines: list[str], name: str) -> Self | None:
        cells = [_cells_of(line, delimiter) for line in lines]
        filled = [number for number, row in enumerate(cells) if any(row) and not _is_remark(row)]
        if not filled:
            return None
        width = Counter(len(cells[number]) for number in filled).most_common(1)[0][0]
        first = next((n for n in filled[:_MOST_TITLE_LINES] if sum(map(bool, cells[n])) > 1), filled[0])
        titles = cells[first]
        if len(titles) == width - 1 and "word" in map(usual_name, titles):
            # R leaves out the header of its row names.
            titles = ["", *titles]
        body = [n for n in filled if n > first and len(cells[n]) == width and cells[n] != cells[first]]
        columns = [[cells[number][position] for number in body] for position in range(width)]
        if width < 2 or width > MAX_COLUMNS:
            return None
        if len(titles) == width and _is_header(titles, columns, delimiter):
            roles = find_roles(titles, columns, name)
            dialect = cls.with_roles(roles, header=tuple(titles), top=tuple(lines[: first + 1]))
        else:
            body = [number for number in filled if len(cells[number]) == width]
            columns = [[cells[number][position] for number in body] for position in range(width)]
            has_gaps = not all(line.strip() for line in lines)
            if not _is_bare_table([lines[number] for number in body], columns, delimiter, has_gaps):
                return None
            dialect = cls.with_roles(find_roles(None, columns, name))
        quoted = _needlessly_quoted([lines[number] for number in body], delimiter, width)
        return replace(dialect, delimiter=delimiter, always_quoted=quoted)

    def read(self, text: str, name: str) -> Corpus:
        lines = text.removesuffix("\n").split("\n")
        n_top = 0
        if self.top and not self.is_continuation:
            n_top = len(text) - len(text.lstrip("\n")) + len(self.top)
            lines[:n_top] = [""] * n_top
        cells, widths, uses_quotes = self._split(lines, text, name)
        columns = self._columns(cells, widths)
        is_empty = np.logical_and.reduce([~flagged(column, bool) for column in columns])
        starts_document = flagged(columns[self.position_of_words], DOCSTART.__eq__)
        is_other = is_empty | starts_document | self._repeats_header(columns)
        for line in np.flatnonzero(flagged(columns[0], lambda cell: cell.startswith("#"))).tolist():
            is_other[line] |= _is_remark(_cells_of(lines[line], self.delimiter)) and len(columns) > 1
        self._check_widths(lines, widths, is_other & ~(is_empty & (widths > len(columns))), name)

        tokens = np.flatnonzero(~is_other)
        corpus = self.assemble([column.take(tokens) for column in columns], tokens, starts_document, name)
        dialect = replace(self, uses_quotes=uses_quotes)
        return replace(corpus, format=dialect, notes=corpus.notes | _other_lines(lines, tokens, n_top))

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

    def _split(self, lines: list[str], text: str, name: str) -> tuple[list[str], Ints, bool]:
        """All cells in order, the number on each line, and whether quotes enclose cells or are words."""
        # Few programs quote between tabs, so there it takes a cell that can be nothing else.
        may_quote = self.delimiter not in "\t " or '"' not in text or bool(_QUOTED_CELL.search(text))
        for uses_quotes in [True, False] if may_quote or self.always_quoted else [False]:
            reader = _reader(lines, self.delimiter, uses_quotes)
            cells: list[str] = []
            widths: list[int] = []
            try:
                # A few rows at a time, because a million lists would keep the garbage collector busy.
                while rows := list(islice(reader, _ROWS_AT_ONCE)):
                    cells += chain.from_iterable(rows)
                    widths += map(len, rows)
            except csv.Error as error:
                if not uses_quotes:
                    raise EslError(f"{name}, line {reader.line_num}: {error}") from None
            else:
                if len(widths) == len(lines):
                    return cells, np.array(widths), uses_quotes
            if self.always_quoted or f'{self.delimiter}""""' in text or '\n""""' in text:
                break
        line = next(n for n, line in enumerate(lines) if not _is_well_quoted(line, self.delimiter))
        raise EslError(
            f"{name}, line {line + 1}: a quoted cell does not end at its closing quote, on the same line: "
            f'{lines[line][:80]!r}. A cell cannot hold a line break, and the word " is written """".'
        )

    def _columns(self, cells: list[str], widths: Ints) -> list[Column]:
        """A cell for each line in each column, without spaces around it. A short line gives empty ones."""
        width = len(self.roles)
        every = Column.from_strings([*cells, ""])
        every = every.with_values([value.strip(" ") for value in every.values])
        starts = offsets_of(widths)[:-1]
        return [
            every.take(np.where(position < widths, starts + position, len(cells)))
            for position in range(width)
        ]

    def _repeats_header(self, columns: Sequence[Column]) -> Flags:
        """Files that were joined repeat their header."""
        if self.header is None or len(columns) == 1:
            return np.zeros(len(columns[0].codes), bool)
        same = [flagged(column, title.__eq__) for column, title in zip(columns, self.header, strict=True)]
        return np.logical_and.reduce(same)

    def _check_widths(self, lines: list[str], widths: Ints, is_exempt: Flags, name: str) -> None:
        width = len(self.roles)
        for line in np.flatnonzero((widths != width) & ~is_exempt).tolist():
            cells = _cells_of(lines[line], self.delimiter)
            is_spare = all(role is Structure.OTHER for role in self.roles[len(cells) :])
            if any(cells[width:]) or not is_spare:
                mark = _DELIMITERS[self.delimiter]
                advice = f"A cell that holds a {mark} must be in quotes." if len(cells) > width else ""
                raise EslError(
                    f"{name}, line {line + 1}: {len(cells)} cell{'s' * (len(cells) != 1)} where other rows "
                    f"have {width}: {lines[line][:80]!r}. {advice}".strip()
                )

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
        if self.is_continuation or self.header is None:
            return joined(pieces)
        top = "\n".join(self.top) or self.delimiter.join(self._spelt(self.header, self.position_of_words))
        return (
            self.delimiter.join([top, *self._spelt(titles[n_own:], self.position_of_words)])
            + "\n"
            + joined(pieces)
        )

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
        if {Structure.SENTENCE, Structure.COUNTER, Structure.DOCUMENT} & set(self.roles):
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


def _is_header(titles: Sequence[str], columns: Sequence[Sequence[str]], delimiter: str) -> bool:
    """Whether the first row names the columns. In plain columns, `word` or `label` may be the first word."""
    titled = [(title, cells) for title, cells in zip(titles, columns, strict=True) if title]
    filled = [title for title, _ in titled]
    numbers = list(takewhile(str.isdecimal, filled))
    if len(numbers) > 1 and numbers == [str(number) for number in range(len(numbers))]:
        # pandas numbers the columns of a table that has no names.
        is_bare = len(numbers) == len(filled) and not any(map(str.isdecimal, columns[-1]))
        return is_bare or not titles[0]
    if any(title.isdecimal() or is_span_tag(title) for title in filled):
        return False
    # A tag occurs again in its column, and a header does not.
    if filled[-1] in titled[-1][1] and usual_name(filled[-1]) != "word":
        return False

    names = {usual_name(title) for title in filled if is_known_name(title) or is_structure_name(title)}
    if "word" in names and len(names) > 1:
        return True
    if delimiter == " " or not columns[0]:
        return False
    heads_index = not titles[0] and all(map(str.isdecimal, columns[0]))
    heads_numbers = any(all(map(str.isdecimal, cells)) for _, cells in titled)
    heads_tags = any(len(set(cells)) > 1 and all(map(is_span_tag, cells)) for _, cells in titled)
    if delimiter != "\t" and (len(names) > 1 or heads_numbers):
        return True
    if heads_index or (
        heads_tags and filled[-1].replace(" ", "").isalnum() and not filled[0].startswith("#")
    ):
        return True
    # Such as `Token` beside `Wortart`, which no later row repeats as it would a tag.
    others = [title for title in filled if usual_name(title) != "word"]
    are_words = all(title.isalpha() and not title.isupper() for title in others)
    return "word" in names and bool(others) and are_words and len(columns[0]) >= _ROWS_FOR_RECURRENCE


def _is_bare_table(
    rows: Sequence[str], columns: Sequence[Sequence[str]], delimiter: str, has_gaps: bool
) -> bool:
    """Whether rows without a header are a table's, and not plain columns that hold the delimiter."""
    if delimiter == " ":
        return False
    if delimiter == "\t":
        if _QUOTED_CELL.search("\n".join(rows)):
            return True
        # Plain columns have blank lines where a table has a sentence column.
        return not has_gaps and any(names_sentences(cells) for cells in columns[: min(2, len(columns) - 1)])
    if not any(re.search(r"[^\W\d]", cell) for cell in chain(*columns)) or sum(map(any, columns[:2])) == 0:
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
