"""From many strings to a code for each and the distinct ones, in order of first use."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.table import KeyTable, look_up, mixed

NEWLINE = ord("\n")
# From here on, joining the strings and hashing their bytes beats a dict.
_WORTH_JOINING = 10_000


def intern_strings(strings: Sequence[str]) -> tuple[Ints, list[str]]:
    if len(strings) >= _WORTH_JOINING:
        data = np.frombuffer(("\n".join(strings) + "\n").encode(errors="surrogatepass"), np.uint8)
        ends = np.flatnonzero(data == NEWLINE)
        if len(ends) == len(strings):
            return intern_ranges(data, np.concatenate(([0], ends[:-1] + 1)), ends)
    index: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(index.__getitem__, strings), np.int32, len(strings)), list(index)


def intern_ranges(data: Ints, starts: Ints, ends: Ints) -> tuple[Ints, list[str]]:
    """Of UTF-8 bytes. No range may hold a newline."""
    keys = np.empty(len(starts), np.uint64)
    _hash(data, starts, ends, keys)
    codes, joined = _number(data, starts, ends, keys, KeyTable.empty(min(len(starts) // 8, 1 << 14)))
    return codes, joined.tobytes().decode(errors="surrogatepass").split("\n")[:-1]


@lean_kernel
def _hash(data: Ints, starts: Ints, ends: Ints, keys: Ints) -> None:
    for index in range(len(keys)):
        key = mixed(0, ends[index] - starts[index])
        for position in range(starts[index], ends[index]):
            key = (key ^ (key >> np.uint64(31)) ^ data[unsigned(position)]) * np.uint64(0xBF58476D1CE4E5B9)
        keys[index] = key


@kernel
def _number(data: Ints, starts: Ints, ends: Ints, keys: Ints, table: KeyTable) -> tuple[Ints, Ints]:
    """The distinct strings come back a line each."""
    codes, joined = np.empty(len(keys), np.int32), np.empty(len(data) + 1, np.uint8)
    index, size = _number_known(table.words, keys, signed(0), codes), 0
    while index < len(keys):
        table.put(keys[index], table.n_keys + 1)
        for position in range(starts[index], ends[index]):
            joined[size] = data[position]
            size += 1
        joined[size] = NEWLINE
        size += 1
        index = _number_known(table.words, keys, index, codes)
    return codes, joined[:size]


@lean_kernel
def _number_known(words: Ints, keys: Ints, first: int, codes: Ints) -> int:
    """Up to the first key that is new, whose place is returned."""
    for index in range(first, len(keys)):
        codes[index] = signed(look_up(words, keys[index])) - 1
        if codes[index] < 0:
            return index
    return len(keys)
