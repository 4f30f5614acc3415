"""Every task with every feature generator.

Each trains for two epochs, with otherwise default settings, on a small and a large start of its corpus, and
predicts as much of the development data. So the scores show only that the model works.
"""

from collections.abc import Iterator

from benchmarks.inputs import LARGE, SMALL, Bench
from benchmarks.pages import Table
from benchmarks.stages import System, through_commands, through_python

GENERATORS = ["basic", "manual", "efg", "kernel"]


def measure(bench: Bench) -> Iterator[Table]:
    python_rows, command_rows = [], []
    for task in bench.corpora:
        sizes = [SMALL[task]] if bench.quick else [SMALL[task], LARGE[task]]
        inputs = [bench.files(task, size) for size in sizes]
        for kind in ["efg"] if bench.quick else GENERATORS:
            system = System(task, {"features": kind, "learner": {"epochs": 2}}, bench.folder / "matrix.esl")
            for files, row in zip(inputs, through_python(system, *inputs), strict=True):
                labels = {"task": task, "features": kind, "tokens": row["tokens"]}
                python_rows.append(labels | row)
                command_rows.append(labels | through_commands(system, files))
    yield Table("Through Python", python_rows, "Kernels are loaded beforehand. Training includes EFG.")
    yield Table("Through the command line", command_rows, "Whole processes, without tracking.")
