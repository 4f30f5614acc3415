"""The CRF, beside CRFsuite's."""

from collections.abc import Iterator

from benchmarks import crfsuite
from benchmarks.inputs import Bench
from benchmarks.pages import Table
from benchmarks.tagging import SAME_TEMPLATES, Contest, tagging_table

_DEFAULTS = {"CRF with EFG, defaults": {"learner": {"kind": "crf"}}}
_CHUNKERS = {
    "CRF with the same 19 templates": SAME_TEMPLATES | {"learner": {"kind": "crf", "dropout": 0}},
    **_DEFAULTS,
}


def measure(bench: Bench) -> Iterator[Table]:
    corpus, iterations = ("sample", 2) if bench.quick else ("conll2000", 100)
    contest = Contest(corpus, "chunk", crfsuite.chunk_features, iterations, _CHUNKERS, "lbfgs")
    yield tagging_table(bench, [contest])
