"""Beside CRFsuite on the Brown corpus, with its large tag set."""

from collections.abc import Iterator

from benchmarks.inputs import Bench
from benchmarks.pages import Table
from benchmarks.tagging import contests, tagging_table


def measure(bench: Bench) -> Iterator[Table]:
    yield tagging_table(bench, contests(bench, ("brown",)))
