"""What each file format, learner and kind of input costs.

Each row changes one thing about the default chunker. It trains for two epochs on a small and a large start of
CoNLL-2000, and predicts as much of the development data. The word vectors are random, with 100 dimensions.
Encoders and raw text have sections of their own.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.inputs import LARGE, SMALL, Bench, Files
from benchmarks.pages import Table
from benchmarks.stages import System, through_commands, through_python
from esl_lab import Corpus, read_corpus
from esl_lab.corpus.formats import to_table
from esl_lab.validation import merge

_COLUMNS = ("word", "pos", "chunk")
_DIMENSIONS = 100
_PLAIN_TASK = Path(__file__).with_name("span_starts.py")


def _csv(corpus: Corpus) -> str:
    return to_table(corpus.renamed(_COLUMNS)).to_csv(index=False)


def _json_lines(corpus: Corpus) -> str:
    named = corpus.renamed(_COLUMNS)
    lists = {name: named.sentences(name) for name in _COLUMNS}
    return pd.DataFrame(lists).to_json(orient="records", lines=True)


def _conllu_plus(corpus: Corpus) -> str:
    lines = ["# global.columns = ID FORM XPOS CHUNK"]
    for sentence in zip(*map(corpus.sentences, corpus.columns), strict=True):
        lines += ["\t".join((str(i), *token)) for i, token in enumerate(zip(*sentence, strict=True), start=1)]
        lines.append("")
    return "\n".join(lines) + "\n"


class _Option(NamedTuple):
    settings: dict[str, Any]
    task: str = "chunk"
    plugin: Path | None = None
    text_of: Callable[[Corpus], str] | None = None
    """It writes a corpus in another format."""


def _vector_file(bench: Bench) -> str:
    words = next(iter(read_corpus(bench.files("chunk").train).columns.values())).values
    vectors = np.random.default_rng(0).normal(size=(len(words), _DIMENSIONS)).round(4)
    path = bench.folder / "vectors.txt"
    lines = (" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True))
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


def _converted(path: Path, text_of: Callable[[Corpus], str]) -> Path:
    converted = path.with_name(path.name + text_of.__name__)
    converted.write_text(text_of(read_corpus(path)), encoding="utf-8")
    return converted


def measure(bench: Bench) -> Iterator[Table]:
    options = {
        "nothing": _Option({}),
        "CSV": _Option({}, text_of=_csv),
        "JSON Lines": _Option({}, text_of=_json_lines),
        "CoNLL-U Plus": _Option({"inputs": "word,xpos"}, text_of=_conllu_plus),
        "MIRA": _Option({"learner": {"kind": "mira"}}),
        "the CRF": _Option({"learner": {"kind": "crf"}}),
        "word vectors": _Option({"vectors": _vector_file(bench)}),
        "a task in plain Python": _Option({}, task="span_starts", plugin=_PLAIN_TASK),
    }
    sizes = [SMALL["chunk"]] if bench.quick else [SMALL["chunk"], LARGE["chunk"]]
    python_rows, command_rows = [], []
    for label, option in options.items():
        inputs = [bench.files("chunk", size) for size in sizes]
        if option.text_of:
            inputs = [Files(*(_converted(path, option.text_of) for path in files)) for files in inputs]
        settings = merge(option.settings, {"learner": {"epochs": 2}})
        system = System(option.task, settings, bench.folder / "option.esl", option.plugin)
        for files, row in zip(inputs, through_python(system, *inputs), strict=True):
            labels = {"what changes": label, "tokens": row["tokens"]}
            python_rows.append(labels | row)
            command_rows.append(labels | through_commands(system, files))
    yield Table("Through Python", python_rows, "Kernels are loaded beforehand. Training includes EFG.")
    yield Table("Through the command line", command_rows, "Whole processes, without tracking.")
