"""A study with one worker and with two.

Each row is a whole `esl tune` process on a new `ESL_HOME`, which searches margin and dropout for EFG on a
chunking corpus's words and POS. Wall times need an idle machine.
"""

import json
import os
from collections.abc import Iterator

from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import esl, esl_once
from benchmarks.pages import Table
from esl_lab.home import esl_home

SPEC = """\
task: chunk
corpus: {corpus}
basic_features: {{word: -2..2, pos: -2..2}}
tune:
  space:
    learner.margin: {{low: 1, high: 3000, log: true}}
    learner.dropout: {{low: 0, high: 0.3}}
"""


def measure(bench: Bench) -> Iterator[Table]:
    corpus, spec, output = bench.corpora["chunk"], bench.folder / "study.yaml", bench.folder / "study.json"
    spec.write_text(SPEC.format(corpus=corpus))
    # The corpus is fetched here if need be, and then serves each new home as its mirror.
    splits_of(corpus)
    mirror = {"ESL_DATA_MIRROR": os.environ.get("ESL_DATA_MIRROR") or esl_home() / "data"}
    # So that no measurement includes compiling.
    esl("tune", spec, "--trials", 1, "--set", "train_sentences=200", ESL_HOME=bench.folder / "warm", **mirror)
    rows, trials = [], 2 if bench.quick else 50
    for jobs in (1, 2):
        options = ["--trials", trials, "--jobs", jobs, "--json"]
        process = esl_once(
            "tune", spec, *options, output=output, ESL_HOME=bench.folder / f"jobs{jobs}", **mirror
        )
        (study,) = json.loads(output.read_text())
        rows.append(
            {"workers": jobs, "wall, s": process.wall_seconds, "CPU, s": process.seconds}
            | {"pruned": study["pruned"], "best development F1": f"{study['best_score']:.2f}"}
        )
        rows[-1]["speed-up"] = rows[0]["wall, s"] / process.wall_seconds
    yield Table(f"{trials} trials on {corpus}", rows)
