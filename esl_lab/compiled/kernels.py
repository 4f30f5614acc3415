"""The decorators that compile a function on first use, and cache it."""

from collections.abc import Callable, Hashable
from functools import partial, update_wrapper, wraps
from types import MethodType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload

from esl_lab.compiled.cache import UNCACHED, copy_for, source_stamp
from esl_lab.compiled.interrupts import call_uninterrupted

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


_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LAYOUT_FLAGS = 0x503
"""The bits of an array's flags that numba's types tell apart: C order, Fortran order, aligned, writeable."""


class Kernel:
    """A function of the package that Python and other kernels can call, cached for each set of types."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        update_wrapper(self, function)
        self.py_func, self.allocates = function, allocates
        self._entries: dict[Hashable, Callable[..., Any]] = {}
        # The stamp is of the source as it was imported, whatever is edited while the process runs.
        source_stamp(function.__module__)
        offer_to_kernels(self, partial(overload, self))

    def __get__(self, struct: Any, owner: type) -> Any:
        return self if struct is None else MethodType(self, struct)

    def __call__(self, *arguments: Any) -> Any:
        kinds = _kind_of(arguments)
        if kinds not in self._entries:
            argument_types = tuple(map(numba.typeof, arguments))
            function = copy_for(self.py_func, argument_types, "Python")
            entry = numba.njit(function, nogil=True, cache=function.digest != UNCACHED, **_OPTIONS)
            # It is compiled here and not by the call, so that Ctrl-C can stop that.
            entry.compile(argument_types)
            self._entries[kinds] = entry
        return call_uninterrupted(self._entries[kinds], arguments)


def _kind_of(value: Any) -> Any:
    """Values of one kind have one type in numba. This is ten times as fast as asking it for the type."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num & _LAYOUT_FLAGS
    if isinstance(value, tuple):
        return type(value), *map(_kind_of, value)
    if isinstance(value, numba.types.Type):
        return value
    # This attribute is how numba itself learns a struct's type.
    return getattr(value, "_numba_type_", type(value))


def offer_to_kernels(callee: Any, register: Callable[..., Any]) -> None:
    """Let compiled code call a kernel. `register` is numba's `overload` or `overload_method`, for its target.

    Unlike `njit`, these build no wrapper for Python, which most kernels never need.
    """
    function, is_ours = callee.py_func, isinstance(callee, Kernel)

    @wraps(function)
    def implementation(*argument_types: Any, **named_types: Any) -> Callable[..., Any]:
        return copy_for(function, (argument_types, named_types), "kernel") if is_ours else function

    options = _OPTIONS | {"cache": is_ours, "_nrt": not is_ours or callee.allocates}
    register(jit_options=options, strict=False)(implementation)


def _compiled(function: FunctionT, allocates: bool) -> Any:
    if not IS_COMPILING:
        return function
    if function.__module__.startswith("esl_lab."):
        return Kernel(function, allocates)
    return numba.njit(function, nogil=True, **_OPTIONS)


def kernel(function: FunctionT) -> FunctionT:
    """Compile `function` on first use. It releases the GIL, and does not check array bounds."""
    return _compiled(function, allocates=True)


def lean_kernel(function: FunctionT) -> FunctionT:
    """A kernel that makes, stores and returns no array, and so is spared all reference counting."""
    return _compiled(function, allocates=False)


def inlined(function: FunctionT) -> FunctionT:
    """A small helper for inner loops, copied into each kernel that calls it."""
    return numba.njit(inline="always", error_model="numpy")(function)
