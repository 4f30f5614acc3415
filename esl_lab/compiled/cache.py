"""A disk cache of compiled code that cannot go stale.

numba's own cache misses edits to a callee in another file, and two processes that compile at once can
corrupt its index. Here each entry is one file, named by a hash of all the source that it can reach.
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
from typing import Any

import numba
import platformdirs
from numba.core import serialize

from esl_lab.files import atomic_write

UNCACHED = "uncached"
_ROOT = Path(__file__).parents[2]
_PACKAGE_IMPORT = re.compile(r"^(?:from|import) (esl_lab[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text(encoding="utf-8")


@cache
def _imported_by(module: str) -> set[str]:
    """The package's modules that it imports, also as in `from package import module`."""
    found = set()
    for parent, names in _PACKAGE_IMPORT.findall(_source(module)):
        found.add(parent)
        folder = _ROOT.joinpath(*parent.split("."))
        if folder.is_dir():
            children = {path.stem for path in folder.iterdir()}
            found |= {f"{parent}.{name}" for name in re.findall(r"\w+", names) if name in children}
    return found


@cache
def source_stamp(module: str) -> str:
    """A hash of a module and of all that it imports from the package, or `UNCACHED` for outside code."""
    if not module.startswith("esl_lab."):
        return UNCACHED
    reached = [module]
    for name in reached:
        # What this module imports serves the cache, and is never compiled.
        if name != __name__:
            reached += sorted(_imported_by(name) - set(reached))
    return hashlib.sha256("".join(map(_source, reached)).encode()).hexdigest()[:16]


class CacheFile:
    """The place of one form of a function, compiled for some argument types and one processor."""

    def __init__(self, function: Callable[..., Any], form: str, arguments: Any, processor: Any) -> None:
        code = (source_stamp(function.__module__), function.__module__, str(arguments))
        identity = (code, form, processor, numba.__version__, sys.version, numba.config.BOUNDSCHECK)
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("esl-lab") / "kernels"
        self._path = Path(folder) / f"{function.__qualname__}-{digest}.nbc"
        self._is_ours = UNCACHED not in str(code)

    def load(self) -> Any:
        try:
            return pickle.loads(self._path.read_bytes())
        except OSError:
            return None

    def save(self, compiled: Any) -> None:
        if self._is_ours:
            # A read-only home costs time, not the run.
            with suppress(OSError), atomic_write(self._path) as file:
                file.write(serialize.dumps(compiled))
