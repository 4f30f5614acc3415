"""Holding back Ctrl-C during a call to compiled code.

numba calls Python to convert a kernel's arguments and results, and does not check those calls for errors.
A `KeyboardInterrupt` inside one is lost, or leaves a null pointer that crashes the process. Waiting costs
nothing, since Python cannot raise it while the kernel itself runs.
"""

import _signal
import signal
import threading
from collections.abc import Callable, Sequence
from typing import Any


def call_uninterrupted(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Call the function, and only then handle any Ctrl-C that came meanwhile."""
    # `signal` wraps these functions in enum look-ups, which take a fifth as long as tagging a sentence.
    usual_handler = _signal.getsignal(signal.SIGINT)
    # Only a handler in Python can raise, and only in the main thread.
    if not callable(usual_handler) or threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    interrupts: list[int] = []
    _signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        return function(*arguments)
    finally:
        _signal.signal(signal.SIGINT, usual_handler)
        if interrupts:
            signal.raise_signal(signal.SIGINT)
