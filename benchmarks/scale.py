"""Ten times the data.

Whole `esl` processes, two epochs, a first-order parser. The large corpus is copies of a real one, in each of
which the words seen once are new, so that the vocabulary grows too. Prediction is of the same file, always by
the small model, so that its memory shows the input's size alone.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import as_options, esl
from benchmarks.pages import Table
from esl_lab import Corpus
from esl_lab.corpus.formats import render_corpus

CASES = [("pos", 11, {}), ("parse", 12, {"order": 1})]


def _copy_of(corpus: Corpus, number: int) -> str:
    columns = {}
    for name in {"word", "lemma"} & set(corpus.columns):
        counts = zip(corpus[name].values, np.bincount(corpus[name].codes), strict=False)
        columns[name] = corpus[name].with_values(
            [f"{number}{word}" if n == 1 else word for word, n in counts]
        )
    return render_corpus(corpus.with_columns(columns))


def measure(bench: Bench) -> Iterator[Table]:
    rows, data = [], bench.folder / "copies"
    for task, most_copies, settings in [("chunk", 2, {})] if bench.quick else CASES:
        train, options = splits_of(bench.corpora[task]).train, as_options(settings | {"learner.epochs": 2})
        for copies in (1, most_copies):
            with data.open("w", encoding="utf-8") as file:
                file.writelines(_copy_of(train, number) for number in range(copies))
            training = esl(
                "train", task, data, "-o", bench.folder / f"copies{copies}", "--no-track", *options
            )
            predicting = esl("predict", bench.folder / "copies1", data)
            rows.append(
                {"task": task, "tokens": copies * train.n_tokens}
                | {"training, s": training.seconds, "training's peak, MB": training.megabytes}
                | {"predicting, s": predicting.seconds, "predicting's peak, MB": predicting.megabytes}
            )
    yield Table("Training and prediction", rows)
