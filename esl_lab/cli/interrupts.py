"""Making Ctrl-C and SIGTERM stop a command at once.

Python raises `KeyboardInterrupt` only between its own instructions, so a long kernel or the compiler would
delay it, and some libraries swallow it. A second thread therefore ends the process if it lingers.
"""

import _thread
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_GRACE_SECONDS = 0.5
_MARKING_SECONDS = 0.8
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.003
# A transaction that is broken off can keep the store locked against the marking of runs, and a call to a
# kernel that is broken off can crash the process.
_UNINTERRUPTED_MODULES = ("sqlalchemy", "mlflow", "esl_lab.compiled.interrupts")


def _must_wait(frame: FrameType | None) -> bool:
    while frame is not None:
        if str(frame.f_globals.get("__name__")).startswith(_UNINTERRUPTED_MODULES):
            return True
        frame = frame.f_back
    return False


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

    def interrupt(number: int, frame: FrameType | None) -> None:
        # A second signal must not break into the marking of runs.
        if signalled.is_set():
            return
        if _must_wait(frame):
            threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number]).start()
        else:
            signalled.set()
            raise KeyboardInterrupt

    signal.set_wakeup_fd(sender.fileno())
    for number in _STOP_SIGNALS:
        signal.signal(number, interrupt)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        if signalled.is_set():
            with leaving:
                _leave(status)
        signal.set_wakeup_fd(-1)
        sender.close()
