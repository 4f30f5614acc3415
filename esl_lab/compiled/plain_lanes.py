"""The instructions of `lanes.py` in plain numpy, for stepping through kernels under `NUMBA_DISABLE_JIT=1`."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints

LANES = 16
"""float32 values in a vector, which is also one cache line."""
KEY_LANES = LANES // 2
"""64-bit keys in a vector."""

add, multiply, maximum, largest = np.add, np.multiply, np.maximum, np.max


def _as_mask(flags: Flags) -> int:
    return sum(1 << lane for lane in np.flatnonzero(flags).tolist())


def load(array: Floats, index: int) -> Floats:
    return array.reshape(-1)[index : index + LANES].copy()


def store(array: Floats, index: int, vector: Floats) -> None:
    array.flat[index : index + LANES] = vector


def splat(value: float) -> Floats:
    return np.full(LANES, value, np.float32)


def total(vector: Floats) -> np.float32:
    """It adds in the same order as the instruction does, and so rounds alike."""
    while len(vector) > 1:
        vector = vector[: len(vector) // 2] + vector[len(vector) // 2 :]
    return vector[0]


def at_least(left: Floats, right: Floats) -> int:
    return _as_mask(left >= right)


def matching_keys(array: Ints, index: int, key: np.uint64) -> int:
    return _as_mask(array[index : index + LANES].view(np.uint64) == key)


def add_keys(array: Ints, target: int, left: int, right: int) -> None:
    array[target : target + KEY_LANES] = array[left : left + KEY_LANES] + array[right : right + KEY_LANES]


def lowest_bit(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def prefetch(array: Ints, index: int) -> None:
    """It is only a hint to the processor."""
