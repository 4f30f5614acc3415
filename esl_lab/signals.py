"""Holding back Ctrl-C for a moment where raising it would do harm.

numba calls Python to convert a kernel's arguments and results, and does not check those calls for errors.
A `KeyboardInterrupt` inside one is lost, or leaves a null pointer that crashes the process.
"""

import _signal
import _thread
import threading
from collections.abc import Callable, Collection
from functools import wraps
from types import FrameType
from typing import Any, ParamSpec, TypeVar

Handler = Callable[[int, FrameType | None], Any]
P = ParamSpec("P")
T = TypeVar("T")

_CONVERSIONS = {"_numba_unpickle", "_numba_box_", "_numba_type_", "typeof_pyval"}
_RETRY_SECONDS = 0.003


def _is_unsafe(frame: FrameType | None, packages: Collection[str]) -> bool:
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if frame.f_code.co_name in _CONVERSIONS or package.startswith("namedtuple_") or package in packages:
            return True
        frame = frame.f_back
    return False


def deferred(handler: Handler, packages: Collection[str] = ()) -> Handler:
    """`handler`, put off while a conversion is under way, or any code of these packages."""

    def handle(number: int, frame: FrameType | None) -> None:
        if _is_unsafe(frame, packages):
            threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number]).start()
        else:
            handler(number, frame)

    return handle


def safe_interrupts(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that calls kernels. Only the main thread is ever interrupted."""

    # `signal` wraps these calls in enum look-ups, which take a third as long as tagging a sentence.
    @wraps(function)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> T:
        handler = _signal.getsignal(_signal.SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            return function(*arguments, **keywords)
        _signal.signal(_signal.SIGINT, deferred(handler))
        try:
            return function(*arguments, **keywords)
        finally:
            _signal.signal(_signal.SIGINT, handler)

    return guarded
