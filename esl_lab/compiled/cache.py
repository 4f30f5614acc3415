"""Making numba's disk cache follow edits to callees, and serve several processes at once.

numba keeps one index for each function, which it checks against that function's own file alone. Two
processes that add different argument types to an index at once can also mix up its entries. So each set of
argument types gets a copy of the function, whose name holds a hash of the types and of all the source that
it can reach. Then an index has one entry, and all who write it write the same code.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

UNCACHED = "uncached"
"""It takes the place of a hash for code outside the package, whose edits cannot be followed."""
_ROOT = Path(__file__).parents[2]
_PACKAGE_IMPORT = re.compile(r"^(?:from|import) (esl_lab[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)
_NUMBAS_LOCATORS = (
    "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,IPythonCacheLocator,ZipCacheLocator"
)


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
        reached += sorted(_imported_by(name) - set(reached))
    return hashlib.sha256("".join(map(_source, reached)).encode()).hexdigest()[:16]


@cache
def _toolchain() -> str:
    """All that compiled code depends on, besides its source and its types."""
    config = numba.config
    processor = (get_host_cpu_name(), get_host_cpu_features().flatten(), config.CPU_NAME, config.CPU_FEATURES)
    return repr((processor, sys.version, numba.__version__, config.BOUNDSCHECK))


def copy_for(function: Any, argument_types: Sequence[Any], caller: str) -> Any:
    """The function under the name by which it is cached for these types. `caller` is Python or a kernel."""
    identity = (
        f"{function.__module__}{source_stamp(function.__module__)}{argument_types}{caller}{_toolchain()}"
    )
    digest = UNCACHED if UNCACHED in identity else hashlib.sha256(identity.encode()).hexdigest()[:24]
    twin = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    twin.__module__, twin.__qualname__ = function.__module__, f"{function.__qualname__}.{digest}"
    twin.__dict__["digest"] = digest
    return twin


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """It is deleted when the process ends."""
    return tempfile.TemporaryDirectory(prefix="esl-lab-")


@cache
def _lasting_folder() -> str:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("esl-lab") / "kernels")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # A read-only home costs time, not the run.
        return _scratch_folder().name
    return str(folder)


class Locator:
    """It tells numba where to cache what `copy_for` made. The methods are those that numba asks for."""

    def __init__(self, digest: str) -> None:
        self._digest = digest

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> "Locator | None":
        return cls(function.digest) if hasattr(function, "digest") else None

    def get_cache_path(self) -> str:
        return _scratch_folder().name if self._digest == UNCACHED else _lasting_folder()

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return "0"


# Any other function in the process is cached as it would have been.
numba.config.CACHE_LOCATOR_CLASSES = (
    f"{__name__}.{Locator.__name__},{numba.config.CACHE_LOCATOR_CLASSES or _NUMBAS_LOCATORS}"
)
