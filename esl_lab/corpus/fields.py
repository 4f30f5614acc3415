"""Cutting text into lines and fields, and turning the fields into codes, all in bulk."""

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, unsigned
from esl_lab.corpus.interning import intern_ranges
from esl_lab.corpus.table import Column

# How a line is cut: at any blanks, at blanks that include a tab, or at every tab.
AT_BLANKS, AT_TAB_RUNS, AT_EACH_TAB = range(3)
_TAB, _NEWLINE, _SPACE = b"\t\n "


class Lines:
    """The lines of a text, without the blanks at their ends."""

    def __init__(self, text: str) -> None:
        self._bytes = text.encode() + b"\n"
        self._data = np.frombuffer(self._bytes, np.uint8)
        self.ends = np.flatnonzero(self._data == _NEWLINE)
        self.starts = np.concatenate(([0], self.ends[:-1] + 1))
        _trim(self._data, self.starts, self.ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, line: int) -> str:
        return self._bytes[self.starts[line] : self.ends[line]].decode()

    def untrimmed(self, line: int) -> str:
        """A line with the blanks at its ends."""
        start = self._bytes.rfind(b"\n", 0, self.starts[line]) + 1
        return self._bytes[start : self._bytes.index(b"\n", start)].decode()

    @property
    def is_blank(self) -> Flags:
        return self.starts == self.ends

    def starting_with(self, prefix: str) -> Flags:
        found = np.flatnonzero(self._data[self.starts] == ord(prefix[0]))
        for position, byte in enumerate(prefix.encode()):
            found = found[self._data[self.starts[found] + position] == byte]
        flags = np.zeros(len(self), bool)
        flags[found] = True
        return flags

    def whole(self, lines: Ints) -> Column:
        """The text of these lines."""
        return Column(*intern_ranges(self._data, self.starts[lines], self.ends[lines]))

    def widths(self, lines: Ints, cut: int) -> Ints:
        """The number of fields on each of these lines."""
        return _count_fields(self._data, self.starts[lines], self.ends[lines], cut)

    def columns(self, lines: Ints, cut: int, width: int, with_rest: bool = False) -> list[Column]:
        """The first `width` fields of these lines; a line that is short of some gives empty strings.

        `with_rest` adds a column for whatever follows them.
        """
        cursors, ends = self.starts[lines], self.ends[lines]
        columns = []
        for _ in range(width):
            starts, field_ends = cursors.copy(), np.empty_like(cursors)
            _advance(self._data, cursors, ends, cut, field_ends)
            columns.append(Column(*intern_ranges(self._data, starts, field_ends)))
        if with_rest:
            columns.append(Column(*intern_ranges(self._data, cursors, ends)))
        return columns


@inlined
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@kernel
def _trim(data: Ints, starts: Ints, ends: Ints) -> None:
    for line in range(len(starts)):
        while starts[line] < ends[line] and _is_blank(data[ends[line] - 1]):
            ends[line] -= 1
        while starts[line] < ends[line] and _is_blank(data[starts[line]]):
            starts[line] += 1


@inlined
def _next_field(data: Ints, start: int, line_end: int, cut: int) -> tuple[int, int]:
    """Where the field at `start` ends, and where the next one starts."""
    other_end = _SPACE if cut == AT_BLANKS else _TAB
    end = start
    while end < line_end and data[unsigned(end)] != _TAB and data[unsigned(end)] != other_end:
        end += 1
    following = min(end + 1, line_end)
    skipped = _SPACE if cut == AT_EACH_TAB else _TAB
    while following < line_end and (data[following] == _SPACE or data[following] == skipped):
        following += 1
    while end > start and data[end - 1] == _SPACE:
        end -= 1
    return end, following


@kernel
def _count_fields(data: Ints, starts: Ints, ends: Ints, cut: int) -> Ints:
    counts = np.zeros(len(starts), np.int64)
    for line in range(len(starts)):
        cursor = starts[line]
        while cursor < ends[line]:
            cursor = _next_field(data, cursor, ends[line], cut)[1]
            counts[line] += 1
    return counts


@lean_kernel
def _advance(data: Ints, cursors: Ints, line_ends: Ints, cut: int, field_ends: Ints) -> None:
    """Move each cursor past its field."""
    for line in range(len(cursors)):
        field_ends[line], cursors[line] = _next_field(data, cursors[line], line_ends[line], cut)
