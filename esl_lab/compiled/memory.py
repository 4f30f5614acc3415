"""Large arrays that kernels allocate and grow."""

import sys

import numpy as np
from numba import types

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import IS_COMPILING, kernel, signed

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
_ASKS_FOR_HUGE_PAGES = IS_COMPILING and sys.platform == "linux"
_MADV_HUGEPAGE = 14
# While an array is copied it is in memory twice, whereas room that is never touched takes none. So a growing
# array leaps over the sizes at which most models' arrays end.
_LEAPS_FROM_BYTES, _LEAPS_TO_BYTES = 8 << 20, 128 << 20
_madvise = types.ExternalFunction("madvise", types.intc(types.intp, types.intp, types.intc))


@kernel
def allocate(like: Ints, length: int) -> Ints:
    """An uninitialised array with `like`'s dtype that starts on a cache line.

    Huge pages, where Linux grants them, spare random access to a large table most of its address misses.
    """
    array = np.empty(length + _CACHE_LINE // like.itemsize, like.dtype)
    address = signed(array.ctypes.data)
    if _ASKS_FOR_HUGE_PAGES:  # noqa: SIM102 (numba prunes only a branch on a bare constant)
        if array.nbytes > 2 * _HUGE_PAGE:
            to_page = -address % _HUGE_PAGE
            _madvise(address + to_page, array.nbytes - to_page, _MADV_HUGEPAGE)
    start = -address % _CACHE_LINE // like.itemsize
    return array[start : start + length]


@kernel
def grown(array: Ints, needed: int) -> Ints:
    """A one-dimensional array's contents with room for `needed` items; the new ones are uninitialised."""
    if needed <= len(array):
        return array
    length = max(needed, 2 * len(array))
    if length * array.itemsize > _LEAPS_FROM_BYTES:
        length = max(length, _LEAPS_TO_BYTES // array.itemsize)
    larger = allocate(array, length)
    for index in range(len(array)):
        larger[index] = array[index]
    return larger
