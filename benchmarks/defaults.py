"""Each task's default model on a whole corpus.

Through Python, with the kernels loaded beforehand. Training includes EFG, and runs every epoch without
development data, which is then predicted and scored.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import timed
from benchmarks.pages import Row, Table
from benchmarks.stages import System, through_python
from esl_lab import Model

_SENTENCES = 100


@cache
def trained(bench: Bench, task: str, **settings: int) -> tuple[Path, Row]:
    """The model's file, and the figures of making it."""
    system = System(task, settings, bench.folder / f"{task}{len(settings)}.esl")
    (row,) = through_python(system, bench.files(task))
    return system.model_file, row


def _milliseconds_a_sentence(model_file: Path, corpus: str) -> float:
    model, dev = Model.load(model_file), splits_of(corpus).dev
    sentences = [dev.select([number]) for number in range(_SENTENCES)]
    return 1000 * timed(lambda: list(map(model.predict, sentences)), passes=2)[0] / _SENTENCES


def measure(bench: Bench) -> Iterator[Table]:
    systems = [(task, task, {}) for task in bench.corpora]
    if "parse" in bench.corpora:
        systems.append(("parse, first order", "parse", {"order": 1}))
    rows = []
    for label, task, settings in systems:
        corpus, (model_file, row) = bench.corpora[task], trained(bench, task, **settings)
        alone = _milliseconds_a_sentence(model_file, corpus)
        rows.append({"task": label, "corpus": corpus} | row | {"one sentence, ms": alone})
    yield Table("Stages", rows)
