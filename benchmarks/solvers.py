"""The kernel's two solvers.

Each trains a degree-2 model for five epochs on a corpus's first sentences, and is scored on 200 development
sentences.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import timed
from benchmarks.pages import Table
from esl_lab import Model

CASES = [
    ("chunk", 2000, {"scheme": "iob2", "basic_features": {"word": "-2..2", "pos": "-2..2"}}),
    ("pos", 1000, {}),
    ("parse", 100, {"order": 1, "labeller": None}),
]


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for task, size, settings in [("chunk", 50, {})] if bench.quick else CASES:
        splits = splits_of(bench.corpora[task])
        for solver in ("dual", "explicit"):
            features = {"kind": "kernel", "solver": solver}
            model = Model(task, features=features, learner={"epochs": 5}, **settings)
            # Loads the kernels.
            model.fit(splits.train.select(range(5)))
            seconds, _ = timed(partial(model.fit, splits.train.select(range(size))))
            score = model.score(splits.dev.select(range(200)))
            labels = {"task": task, "corpus": bench.corpora[task], "sentences": size, "solver": solver}
            rows.append(labels | {"training, s": seconds, "development score": f"{score:.2f}"})
    yield Table("Training", rows)
