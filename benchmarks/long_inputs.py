"""Very long sentences and documents.

Each model trains for three epochs on 100,000 tokens. They are then predicted as one unit, whole and in part.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.inputs import Bench, first, splits_of
from benchmarks.measuring import isolated, peak_megabytes, timed, warm_up
from benchmarks.pages import Row, Table
from esl_lab import Corpus, Model

_TOKENS = 100_000
CASES = [
    ("clause", "conll2001", "sentence", 1000),
    ("coref", "litbank", "document", _TOKENS),
    ("quote", "litbank", "document", _TOKENS),
]


def _as_one(corpus: Corpus, unit: str, n_tokens: int) -> Corpus:
    part = replace(corpus, documents=None).select(np.flatnonzero(corpus.offsets[1:] <= n_tokens))
    return replace(part, offsets=part.offsets[[0, -1]]) if unit == "sentence" else part


def _rows(task: str, corpus: str, unit: str, n_tokens: int) -> list[Row]:
    train = first(splits_of(corpus).train, _TOKENS)
    model, rows = Model(task, learner={"epochs": 3}), []
    warm_up(lambda: model.fit(train).predict(train.select([0])))
    for long in (_as_one(train, unit, size) for size in (n_tokens // 2, n_tokens)):
        seconds, _ = timed(partial(model.predict, long), passes=2)
        labels = {"task": task, "corpus": corpus, "one": unit, "tokens": long.n_tokens}
        rows.append(labels | {"predicting, s": seconds, "peak with training, MB": peak_megabytes()})
    return rows


def measure(bench: Bench) -> Iterator[Table]:
    cases = [("chunk", "sample", "sentence", 1000)] if bench.quick else CASES
    yield Table("Prediction", [row for case in cases for row in isolated(_rows, *case)])
