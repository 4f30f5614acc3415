"""Storing an array in fewer bytes, without changing any of its numbers."""

from typing import NamedTuple

import numpy as np


class Packing(NamedTuple):
    """What is needed to get an array back."""

    dtype: str
    as_differences: bool = False
    """Each item was stored as its rise over the one before."""


def packed(array: np.ndarray) -> tuple[np.ndarray, Packing]:
    """The array in the narrowest type that holds it, laid out so that it compresses well."""
    packing = Packing(array.dtype.name)
    if array.size == 0:
        return array, packing
    if array.dtype == np.float32 and np.abs(array).max() <= np.finfo(np.float16).max:
        halves = array.astype(np.float16)
        return halves if np.array_equal(halves, array) else array, packing
    if array.dtype.kind != "i":
        return array, packing
    if array.ndim == 1 and array[0] >= 0 and np.all(array[1:] >= array[:-1]):
        array, packing = np.diff(array, prepend=array.dtype.type(0)), packing._replace(as_differences=True)
    narrowest = np.promote_types(np.min_scalar_type(array.min()), np.min_scalar_type(array.max()))
    if narrowest.itemsize >= array.itemsize:
        narrowest = array.dtype
    # The items of a column resemble each other more than those of a row do.
    return array.astype(narrowest, order="F"), packing


def unpacked(array: np.ndarray, packing: Packing) -> np.ndarray:
    if np.dtype(packing.dtype).kind not in "biuf":
        raise ValueError("an array holds no numbers")
    if packing.as_differences:
        return np.cumsum(array, dtype=packing.dtype)
    return array.astype(packing.dtype, order="C", copy=False)
