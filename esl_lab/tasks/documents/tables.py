"""Basic features as named columns with an entry per part, and their coding as rows for a generator."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.table import Column
from esl_lab.features.rows import BasicFeature, Rows

Table = dict[str, Column]

RARE = "<rare>"
COUNTS = (1, 2, 3, 5)
DISTANCES = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
_DOCUMENTS_PER_COUNT = 20
_MOST_DOCUMENTS_NEEDED = 3


def named(codes: Ints, *values: str) -> Column:
    return Column(codes.astype(np.int32), list(values))


def yes_no(flags: Flags) -> Column:
    return named(flags, "no", "yes")


def bin_names(edges: Sequence[int]) -> list[str]:
    inner = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in pairwise((0, *edges))]
    return [*inner, f"{edges[-1]}+"]


def binned(numbers: Ints, edges: Sequence[int] = DISTANCES) -> Column:
    """Each edge starts a bin."""
    lookup = np.searchsorted(edges, np.arange(edges[-1] + 1), "right")
    return named(lookup[np.clip(numbers, 0, edges[-1])], *bin_names(edges))


def picked(column: Column, places: Ints, is_present: Flags | None = None) -> Column:
    """The column's entries at these places. Unlike `take`, it keeps unused values, which is quicker."""
    if is_present is None:
        return Column(column.codes[places], column.values)
    codes = np.append(column.codes, np.int32(len(column.values)))
    return Column(codes[np.where(is_present, places, -1)], [*column.values, "<none>"])


def rows_at(table: Table, places: Ints, prefix: str = "", is_present: Flags | None = None) -> Table:
    return {prefix + name: picked(column, places, is_present) for name, column in table.items()}


def plain_rows(values: Ints) -> Rows:
    return Rows(values, np.zeros(0, np.int32))


class Vocabulary:
    """Each feature's values that recur across training documents. The others share one code.

    A name is frequent in its own story and nowhere else, so documents are counted and not rows.
    """

    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self.values = {name: list(known) for name, known in values.items()}
        self._indexes = [{value: code for code, value in enumerate(known)} for known in self.values.values()]

    @classmethod
    def learn(cls, table: Table, documents: Ints) -> "Vocabulary":
        n_documents = int(documents.max(initial=0)) + 1
        needed = min(1 + n_documents // _DOCUMENTS_PER_COUNT, _MOST_DOCUMENTS_NEEDED)
        values = {}
        for name, column in table.items():
            pairs = column.codes.astype(np.int64) * n_documents + documents
            is_small = len(column.values) * n_documents < 4 * len(pairs)
            seen = np.flatnonzero(np.bincount(pairs)) if is_small else np.unique(pairs)
            common = np.flatnonzero(np.bincount(seen // n_documents) >= needed)
            values[name] = [RARE, *sorted({column.values[code] for code in common.tolist()})]
        return cls(values)

    def features(self, prefix: str = "") -> list[BasicFeature]:
        return [BasicFeature(prefix + name, values) for name, values in self.values.items()]

    def encode(self, table: Table) -> Ints:
        """int32 codes of shape (parts, features)."""
        codes = [table[name].codes_in(index) for name, index in zip(self.values, self._indexes, strict=True)]
        return np.maximum(np.array(codes).T, 0, order="C")
