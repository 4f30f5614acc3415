"""The kernel's two solvers on the same subsets, and EFG's trees: `python benchmarks/solvers.py`.

Each solver trains a degree-2 model for 5 epochs on the first sentences of a corpus, and is scored on 200
development sentences. Times are CPU seconds on one core, with the kernels already compiled.
"""

import time
from unittest.mock import patch

from esl_lab import Model
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.features import design

SUBSETS = [
    ("chunk", "conll2000", 2000, {"scheme": "iob2", "basic_features": {"word": "-2..2", "pos": "-2..2"}}),
    ("pos", "mac_morpho", 1000, {}),
    ("parse", "ud_portuguese_bosque", 100, {"order": 1, "labeller": None}),
]


def compare_solvers() -> None:
    print("| task | corpus | sentences | solver | training, s | development score |\n" + "| --- " * 6 + "|")
    for task, name, size, settings in SUBSETS:
        splits = load_corpus(name)
        for solver in ("dual", "explicit"):
            model = Model(
                task, features={"kind": "kernel", "solver": solver}, learner={"epochs": 5}, **settings
            )
            model.fit(splits.train.select(range(5)))
            began = time.process_time()
            model.fit(splits.train.select(range(size)))
            seconds, score = time.process_time() - began, model.score(splits.dev.select(range(200)))
            print(f"| {task} | {name} | {size:,} | {solver} | {seconds:.1f} | {score:.2f} |", flush=True)


def time_trees() -> None:
    train, induce = load_corpus("conll2000").train, design.induce_templates

    def timed(*arguments):
        began = time.process_time()
        result = induce(*arguments)
        times.append(time.process_time() - began)
        return result

    times: list[float] = []
    with patch.object(design, "induce_templates", timed):
        for corpus in (train.select(range(5)), train):
            Model("chunk", learner={"epochs": 1}).fit(corpus)
    print(f"\nEFG on CoNLL-2000, from rows to templates, with the default trees: {times[-1]:.2f} s")


if __name__ == "__main__":
    compare_solvers()
    time_trees()
