"""Time and memory at ten times the usual corpus size: `python benchmarks/scale.py`.

The large corpus is copies of a real one, in each of which the words seen once are new, so that the
vocabulary grows too. Each figure is one whole `esl` process; training is two epochs.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from esl_lab import Corpus
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import render_corpus

CASES = [("pos", "mac_morpho", (1, 11), []), ("parse", "ud_portuguese_bosque", (1, 12), ["--set", "order=1"])]


def copy_of(corpus: Corpus, number: int) -> str:
    columns = {}
    for name in {"word", "lemma"} & set(corpus.columns):
        counts = zip(corpus[name].values, np.bincount(corpus[name].codes), strict=False)
        columns[name] = corpus[name].with_values(
            [f"{number}{word}" if n == 1 else word for word, n in counts]
        )
    return render_corpus(corpus.with_columns(columns))


def esl(*arguments: object) -> str:
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "esl_lab.cli", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return f"{usage.ru_utime + usage.ru_stime:.0f} | {usage.ru_maxrss / 1e3:,.0f}"


print("| task | tokens | training, s | peak, MB | predicting, s | peak, MB |\n" + "| --- " * 6 + "|")
with tempfile.TemporaryDirectory() as folder:
    for task, name, sizes, options in CASES:
        train, data = load_corpus(name).train, Path(folder, "data")
        for copies in sizes:
            with data.open("w", encoding="utf-8") as file:
                file.writelines(copy_of(train, number) for number in range(copies))
            model = Path(folder, f"{task}{copies}")
            training = esl(
                "train", task, data, "-o", model, "--no-track", "--set", "learner.epochs=2", *options
            )
            # The smallest model throughout, so that memory shows the input's size alone.
            predicting = esl("predict", Path(folder, f"{task}{sizes[0]}"), data)
            print(f"| {task} | {copies * train.n_tokens:,} | {training} | {predicting} |", flush=True)
