"""Cutting compiled work into blocks, between which Python can draw progress and notice Ctrl-C."""

from collections.abc import Iterator
from time import perf_counter

_SECONDS_PER_BLOCK = 0.1


def timed_blocks(n_items: int, first_size: int = 16) -> Iterator[tuple[int, int]]:
    """Consecutive (start, end) ranges, each sized by how long the caller took over the last one."""
    start, size = 0, first_size
    while start < n_items:
        end, began = min(start + size, n_items), perf_counter()
        yield start, end
        speed_up = _SECONDS_PER_BLOCK / max(perf_counter() - began, 1e-6)
        start, size = end, max(1, int(size * min(speed_up, 8)))
