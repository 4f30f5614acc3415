"""The decorators that compile a function on first use, and cache it."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

from esl_lab.compiled.dispatch import Kernel

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

IS_COMPILING = not numba.config.DISABLE_JIT
"""With `NUMBA_DISABLE_JIT=1`, kernels run as plain Python, in which a debugger can step."""
if not IS_COMPILING:
    # Hashing overflows on purpose, which compiled code does silently.
    np.seterr(over="ignore")

# Casts for kernels. numba mixes integer types freely, so mypy is not told which these give.
signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uintp
"""An unsigned index is spared the test for counting from the end."""


def _compiled(function: FunctionT, allocates: bool) -> FunctionT:
    compiled: Any = Kernel(function, allocates) if IS_COMPILING else function
    return compiled


def kernel(function: FunctionT) -> FunctionT:
    """Compile `function` on first use. It releases the GIL, and does not check array bounds."""
    return _compiled(function, allocates=True)


def lean_kernel(function: FunctionT) -> FunctionT:
    """A kernel that makes, stores and returns no array, and so is spared all reference counting."""
    return _compiled(function, allocates=False)


def inlined(function: FunctionT) -> FunctionT:
    """A small helper for inner loops, copied into each kernel that calls it."""
    return numba.njit(inline="always", error_model="numpy")(function)
