"""Beside the peers that install from PyPI."""

from collections.abc import Iterator

from benchmarks.inputs import Bench
from benchmarks.pages import Table
from benchmarks.tagging import contests, tagging_table
from benchmarks.udpipe import parsing_table


def measure(bench: Bench) -> Iterator[Table]:
    yield tagging_table(bench, contests(bench))
    yield parsing_table(bench)
