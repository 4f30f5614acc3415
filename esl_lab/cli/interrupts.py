"""Making Ctrl-C and SIGTERM stop a command at once.

Python raises `KeyboardInterrupt` only between its own instructions, so a long kernel or the compiler would
delay it, and some libraries swallow it. A second thread therefore ends the process if it lingers.
"""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from esl_lab.signals import deferred

_GRACE_SECONDS = 0.5
_MARKING_SECONDS = 0.8
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _mark_open_runs() -> None:
    tracker_class = getattr(sys.modules.get("esl_lab.lab.tracking.tracker"), "Tracker", None)
    for tracker in list(tracker_class.open_trackers) if tracker_class else ():
        tracker.abandon("KILLED")


def _leave(status: int) -> None:
    marking = threading.Thread(target=_mark_open_runs, daemon=True)
    marking.start()
    marking.join(_MARKING_SECONDS)
    # A progress bar may have hidden the cursor.
    os.write(2, b"\x1b[?25h\nInterrupted.\n" if os.isatty(2) else b"Interrupted.\n")
    os._exit(status)


@contextmanager
def prompt_interrupts(status: int) -> Iterator[None]:
    signalled = threading.Event()
    leaving = threading.Lock()
    receiver, sender = socket.socketpair()
    sender.setblocking(False)

    def watch() -> None:
        while (number := receiver.recv(1)) and number[0] not in _STOP_SIGNALS:
            pass
        if number:
            time.sleep(_GRACE_SECONDS)
            with leaving:
                _leave(status)

    def interrupt(*_: object) -> None:
        # A second signal must not break into the marking of runs.
        if not signalled.is_set():
            signalled.set()
            raise KeyboardInterrupt

    signal.set_wakeup_fd(sender.fileno())
    for number in _STOP_SIGNALS:
        # A transaction that is broken off can keep the store locked against the marking of runs.
        signal.signal(number, deferred(interrupt, ["sqlalchemy", "mlflow"]))
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        if signalled.is_set():
            with leaving:
                _leave(status)
        signal.set_wakeup_fd(-1)
        sender.close()
