"""The `kernel` decorator: numba's `njit`, with a disk cache that cannot go stale.

numba's own cache misses edits to a callee in another file, and two processes that compile at once can
corrupt its index. Here each compiled signature is one file, named by a hash of all the source it can reach.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import platformdirs
from numba.core import caching, serialize

from esl_lab.files import atomic_write

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# Casts for kernels. numba mixes integer types freely, so mypy is not told which these give.
signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uintp
"""An unsigned index is spared the test for counting from the end."""

UNCACHED = "uncached"
_ROOT = Path(__file__).parents[2]
_PACKAGE_IMPORT = re.compile(r"^from (esl_lab[\w.]*) import", re.MULTILINE)


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text(encoding="utf-8")


@cache
def source_stamp(module: str) -> str:
    """A hash of a module and of all that it imports from the package, or `UNCACHED` for outside code."""
    if not module.startswith("esl_lab."):
        return UNCACHED
    reached = [module]
    for name in reached:
        # What this module imports serves the cache, and is never compiled.
        if name != __name__:
            reached += sorted(set(_PACKAGE_IMPORT.findall(_source(name))) - set(reached))
    return hashlib.sha256("".join(map(_source, reached)).encode()).hexdigest()[:16]


class _KernelFiles:
    """Stands in for numba's index file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def _path(self, key: Any) -> Path:
        signature, target = key[:2]
        stamp = source_stamp(self.function.__module__)
        identity = (stamp, str(signature), target, numba.__version__, sys.version, numba.config.BOUNDSCHECK)
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("esl-lab") / "kernels"
        return Path(folder) / f"{self.function.__qualname__}-{digest}.nbc"

    def load(self, key: Any) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except OSError:
            return None

    def save(self, key: Any, compiled: Any) -> None:
        if UNCACHED not in str(key[0]):
            # A read-only home costs time, not the run.
            with suppress(OSError), atomic_write(self._path(key)) as file:
                file.write(serialize.dumps(compiled))


class _KernelCacheImpl(caching.CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._lineno = function.__code__.co_firstlineno


class _KernelCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__qualname__
        self._py_func = function
        self._cache_path = ""
        self._impl = _KernelCacheImpl(function)
        self._cache_file = _KernelFiles(function)
        self.enable()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return tuple(signature), codegen.magic_tuple()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            self._cache_file.save(self._index_key(signature, compiled.codegen), self._impl.reduce(compiled))


def _compiled(function: FunctionT, allocates: bool) -> FunctionT:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates)(function)
    if source_stamp(function.__module__) != UNCACHED:
        compiled._cache = _KernelCache(function)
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
