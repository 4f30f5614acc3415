"""Who is told of an encoder's progress when a model predicts, as prediction takes no monitor."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from esl_lab.pretrained.source import Progress

_LISTENER: ContextVar[Progress] = ContextVar("listener", default=lambda done, total: None)


def current_progress() -> Progress:
    return _LISTENER.get()


@contextmanager
def reporting_encoding(progress: Progress) -> Iterator[None]:
    """Within this, whatever this thread encodes is reported to `progress`."""
    token = _LISTENER.set(progress)
    try:
        yield
    finally:
        _LISTENER.reset(token)
