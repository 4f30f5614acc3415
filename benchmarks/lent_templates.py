"""What EFG's templates do for CRFsuite.

Chunking over words and POS, scored on development data.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.crfsuite import Sentence, chunk_features
from benchmarks.inputs import Bench, splits_of
from benchmarks.pages import Table
from benchmarks.tagging import SAME_TEMPLATES, Contest, results_of
from esl_lab import Model
from esl_lab.crfpp import crfpp_templates


def _fired(templates: list[list[tuple[int, int]]], sentence: Sentence) -> list[list[str]]:
    rows = [("<s>", "<s>")] * 2 + sentence + [("</s>", "</s>")] * 2
    return [
        [
            " ".join([str(number), *(rows[at + row][column] for row, column in macros)])
            for number, macros in enumerate(templates)
        ]
        for at in range(2, len(rows) - 2)
    ]


def measure(bench: Bench) -> Iterator[Table]:
    corpus, window = bench.corpora["chunk"], SAME_TEMPLATES["basic_features"]
    model = Model("chunk", scheme="iob2", basic_features=window, features={"max_templates": 40})
    templates = [
        [(int(row), int(column)) for row, column in re.findall(r"(-?\d+),(\d+)", line)]
        for line in crfpp_templates(model.fit(splits_of(corpus).train)).splitlines()
        if line.startswith("U")
    ]
    rows = []
    sets = {"the usual 19": chunk_features, f"EFG's {len(templates)}": partial(_fired, templates)}
    for label, features in sets.items():
        (result,) = results_of(replace(bench, dev_only=True), Contest(corpus, "chunk", features)).values()
        rows.append({"templates": label, "F1": f"{result.score:.2f}", "training, s": result.training})
    yield Table(corpus, rows)
