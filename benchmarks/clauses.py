"""Time clause training and prediction on CoNLL-2001, in CPU seconds of one core.

python benchmarks/clauses.py            EFG, with the task's defaults
python benchmarks/clauses.py kernel     the degree-2 kernel, as published
"""

import resource
import sys
from functools import partial
from time import process_time

import numpy as np

from esl_lab import Model
from esl_lab.corpus.catalogue import load_corpus

SYSTEMS = {
    "efg": {},
    "kernel": {
        "features": {"kind": "kernel", "scale": 1},
        "learner": {"epochs": 20, "margin": 0, "filter_margin": 0},
    },
}


def seconds(work, repeats=1):
    """The least of some runs."""
    times = []
    for _ in range(repeats):
        began = process_time()
        work()
        times.append(process_time() - began)
    return min(times)


def peak_megabytes():
    # Linux counts kilobytes, and macOS bytes.
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(system="efg"):
    splits = load_corpus("conll2001")
    train, dev = splits.train, splits.dev
    model = Model("clause", **SYSTEMS[system])
    # Loads or compiles the kernels.
    model.fit(train.select(np.arange(20))).predict(dev.select([0]))

    print(f"training, {train.n_tokens:,} tokens, every epoch: {seconds(lambda: model.fit(train)):.1f} s")
    print(f"peak memory of the process: {peak_megabytes():.0f} MB")
    print(f"development F1: {model.score(dev):.2f}")

    columns = (dev.sentences(name) for name in model.settings.inputs)
    sentences = [list(zip(*sentence, strict=True)) for sentence in zip(*columns, strict=True)]
    ways = {"a corpus": lambda: model.predict(dev), "token strings": lambda: model.tag(sentences)}
    for name, predict in ways.items():
        print(f"prediction from {name}: {dev.n_tokens / seconds(predict, 5):,.0f} tokens/s")
    longest = [token for sentence in sentences for token in sentence][:1000]
    for sentence in (sentences[0], longest):
        took = seconds(partial(model.tag, [sentence]), 10)
        print(f"one sentence of {len(sentence):,} words: {1000 * took:.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
