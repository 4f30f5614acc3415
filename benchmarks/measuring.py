"""Time and memory of calls and of whole processes.

A process inherits its parent's peak memory. So measured ones descend from a small server, and this module
imports nothing large.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple, TypeVar

from esl_lab.errors import EslError

T = TypeVar("T")


def timed(work: Callable[[], T], passes: int = 1) -> tuple[float, T]:
    """The least CPU seconds of some passes, and the result."""
    times = []
    for _ in range(passes):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def peak_megabytes(whose: int = resource.RUSAGE_SELF) -> int:
    # Linux counts kibibytes, and macOS bytes.
    return round(resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


class _Compiled(Exception):
    pass


def warm_up(work: Callable[[], Any]) -> None:
    """Load the kernels of an `isolated` call. It starts again after compiling, which takes memory."""
    from numba.core import event

    with event.install_recorder("numba:compile") as recorder:
        work()
    if any(seen.data["dispatcher"].py_func.__module__.startswith("esl_lab.") for _, seen in recorder.buffer):
        raise _Compiled("the kernel cache cannot be written")


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """A call in a new process."""

    def attempt() -> T:
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            return pool.submit(function, *arguments).result()

    try:
        return attempt()
    except _Compiled:
        return attempt()


class Process(NamedTuple):
    seconds: float
    wall_seconds: float
    megabytes: int
    announced_compiling: bool


def _run(command: Sequence[str], environment: Mapping[str, str], output: Any) -> Process:
    with open(output, "wb") as file:  # noqa: PTH123 (a path or a device's name)
        began = time.perf_counter()
        done = subprocess.run(command, env=environment, stdout=file, stderr=subprocess.PIPE, text=True)
        wall_seconds = time.perf_counter() - began
    if done.returncode:
        raise EslError(f"{' '.join(command)} failed:\n{done.stderr}")
    used, peak = resource.getrusage(resource.RUSAGE_CHILDREN), peak_megabytes(resource.RUSAGE_CHILDREN)
    return Process(used.ru_utime + used.ru_stime, wall_seconds, peak, "Compiling kernels" in done.stderr)


def script(module: str, *arguments: Any) -> Process:
    """A whole process that runs a module."""
    return isolated(_run, [sys.executable, "-m", module, *map(str, arguments)], dict(os.environ), os.devnull)


def esl_once(*arguments: Any, output: Any = os.devnull, **variables: Any) -> Process:
    """A whole `esl` process, with these environment variables added."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    environment.pop("MLFLOW_TRACKING_URI", None)
    return isolated(_run, [sys.executable, "-m", "esl_lab.cli", *map(str, arguments)], environment, output)


def esl(*arguments: Any, passes: int = 1, **options: Any) -> Process:
    """The quickest of some passes, with the kernels cached."""
    runs = [esl_once(*arguments, **options) for _ in range(passes)]
    return min([run for run in runs if not run.announced_compiling] or [esl_once(*arguments, **options)])


def as_options(settings: Mapping[str, Any]) -> list[str]:
    return [part for key, value in settings.items() for part in ("--set", f"{key}={json.dumps(value)}")]
