"""Array aliases, and helpers for ragged data kept as one array with offsets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Kernels check dtypes when they compile; the aliases tell a reader which kind to expect.
Ints = NDArray[Any]
Floats = NDArray[Any]
Flags = NDArray[Any]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each of consecutive groups starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def members_of(offsets: Ints, groups: Ints) -> Ints:
    """The positions that the given groups cover, group after group."""
    lengths = offsets[groups + 1] - offsets[groups]
    shifts = offsets[groups] - offsets_of(lengths)[:-1]
    return np.repeat(shifts, lengths) + np.arange(lengths.sum())


def owners_of(offsets: Ints) -> Ints:
    """The group that each position belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
