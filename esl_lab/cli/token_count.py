"""Showing how far an encoder has got through a stream, whose length is not known."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from esl_lab.pretrained.progress import reporting_encoding

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def counting_encoded_tokens(prints_results: bool) -> Iterator[None]:
    """A running count on the terminal, unless the results appear there and show the progress themselves."""
    if not sys.stderr.isatty() or (prints_results and sys.stdout.isatty()):
        yield
        return
    lock = threading.Lock()
    done_in_block: dict[int, int] = {}
    n_tokens = 0

    def show(done: int, total: int) -> None:
        nonlocal n_tokens
        with lock:
            # Each thread counts its own block, and starts again from 0 with its next.
            thread = threading.get_ident()
            n_tokens += max(done - done_in_block.get(thread, 0), 0)
            done_in_block[thread] = done
            # The cursor goes back, so that any message takes the count's place.
            print(f"{_CLEAR_LINE}Encoded {n_tokens:,} tokens", end="\r", file=sys.stderr, flush=True)

    try:
        with reporting_encoding(show):
            yield
    finally:
        if done_in_block:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
