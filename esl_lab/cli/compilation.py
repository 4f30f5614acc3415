"""Telling the user why a first run is slow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class CompilationNotice(event.Listener):
    """Says once why a first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("esl_lab."):
            self.said = True
            print("Compiling kernels for this machine. It happens once, and is then cached.", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    with event.install_listener("numba:compile", CompilationNotice()):
        yield
