"""Array aliases, and helpers for ragged data kept as one array with offsets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Kernels check dtypes when they compile; the aliases tell a reader which kind to expect.
Ints = NDArray[Any]
Floats = NDArray[Any]
Flags = NDArray[Any]


def offsets_of(lengths: Ints | Sequence[int]) -> Ints:
    """Where each of consecutive groups starts, and where the last one ends.

    Parameters
    ----------
    lengths
        The size of each group, such as each sentence's number of tokens.

    Examples
    --------
    >>> plugins.offsets_of([2, 3]).tolist()
    [0, 2, 5]
    """
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def positions_in(starts: Ints, ends: Ints) -> Ints:
    """The positions from each start up to its end, range after range."""
    lengths = ends - starts
    return np.repeat(starts - offsets_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


def members_of(offsets: Ints, groups: Ints) -> Ints:
    """The positions that the given groups cover, group after group.

    Parameters
    ----------
    offsets
        Where each group starts, and where the last one ends.
    groups
        The groups' numbers.

    Examples
    --------
    >>> plugins.members_of(np.array([0, 2, 5]), np.array([1])).tolist()
    [2, 3, 4]
    """
    return positions_in(offsets[groups], offsets[groups + 1])


def owners_of(offsets: Ints) -> Ints:
    """The group that each position belongs to.

    Parameters
    ----------
    offsets
        Where each group starts, and where the last one ends.

    Examples
    --------
    >>> plugins.owners_of(np.array([0, 2, 5])).tolist()
    [0, 0, 1, 1, 1]
    """
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def checked(array: Any, dtype: type, shape: tuple[int | None, ...], below: int | None = None) -> Ints:
    """An array from a file, once it is known to be safe for a kernel. `None` in `shape` is any length."""
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.ndim != len(shape):
        raise ValueError("an array has the wrong type")
    if any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)):
        raise ValueError("an array has the wrong shape")
    if below is not None and array.size and not 0 <= array.min() <= array.max() < below:
        raise ValueError("an index is out of range")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("a weight is not finite")
    return np.require(array, requirements=["C", "W"])
