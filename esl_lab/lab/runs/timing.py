"""Timing a fit so that the figure does not depend on what ran before it, or beside it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from time import perf_counter, process_time
from typing import Any, TypeVar

import numpy as np
from numba.core import event

from esl_lab.learners.training import FitCache

T = TypeVar("T")


def _clocks() -> Any:
    return np.array([perf_counter(), process_time()])


class Stopwatch(event.Listener):
    """Stands still while numba compiles a kernel or loads one from its cache."""

    def __init__(self) -> None:
        self._began = _clocks()
        self._pauses = 0
        self._paused_at = self._began

    @property
    def seconds(self) -> float:
        """The lesser of wall and processor time: one grows on a busy machine, the other with threads."""
        return float((_clocks() - self._began).min())

    def add(self, seconds: float) -> None:
        self._began = self._began - seconds

    def on_start(self, _: Any = None) -> None:
        self._pauses += 1
        if self._pauses == 1:
            self._paused_at = _clocks()

    def on_end(self, _: Any = None) -> None:
        self._pauses -= 1
        if self._pauses == 0:
            self._began = self._began + _clocks() - self._paused_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start()
        try:
            yield
        finally:
            self.on_end()


class ChargedCache(FitCache):
    """One fit's view of what fits with the same `scope` have cached.

    What it finds there is charged at the time that it once took.
    """

    def __init__(self, shared: FitCache, scope: Hashable, stopwatch: Stopwatch) -> None:
        self._shared, self._scope, self._stopwatch = shared, scope, stopwatch
        self._charged: set[Hashable] = set()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        def timed() -> tuple[T, float]:
            self._charged.add(key)
            began = self._stopwatch.seconds
            return compute(), self._stopwatch.seconds - began

        value, seconds = self._shared.get((self._scope, key), timed)
        if key not in self._charged:
            self._charged.add(key)
            self._stopwatch.add(seconds)
        return value
