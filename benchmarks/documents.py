"""Time coreference and quotation extraction, in CPU seconds of one core, with the tasks' defaults.

python benchmarks/documents.py ontogum    training and prediction
python benchmarks/documents.py novel      one document of 100,000 tokens, from words alone
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from clauses import peak_megabytes, seconds

from esl_lab import Model
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus


def first_documents(corpus, count):
    return corpus.select(np.arange(corpus.documents[count]))


def report_prediction(name, predict, corpus, repeats=3):
    took = seconds(predict, repeats)
    print(
        f"{name}, {corpus.n_tokens:,} tokens: {1000 * took:,.0f} ms, {corpus.n_tokens / took:,.0f} tokens/s"
    )


def ontogum():
    splits, model = load_corpus("ontogum"), Model("coref")
    train, dev = splits.train, splits.dev
    # Loads or compiles the kernels.
    model.fit(first_documents(train, 1)).predict(dev.select([0]))
    print(f"training, {train.n_tokens:,} tokens, every epoch: {seconds(lambda: model.fit(train)):.1f} s")
    print(f"development CoNLL F1: {model.score(dev):.2f}")
    text = render_corpus(dev)
    report_prediction("from text to text", lambda: render_corpus(model.predict(parse_corpus(text))), dev)
    for name, corpus in (
        ("a corpus", dev),
        ("a document", first_documents(dev, 1)),
        ("a sentence", dev.select([1])),
    ):
        report_prediction(name, partial(model.predict, corpus), corpus)


def novel():
    train = first_documents(load_corpus("litbank").train, 48)
    novel = replace(train, documents=None)
    for task in ("coref", "quote"):
        model = Model(task, learner={"epochs": 3})
        print(f"{task}: training on the same tokens, 3 epochs: {seconds(partial(model.fit, train)):.1f} s")
        half = novel.select(np.arange(len(novel) // 2))
        for corpus in (half, novel):
            report_prediction(f"{task}: one document", partial(model.predict, corpus), corpus, 2)


if __name__ == "__main__":
    {"ontogum": ontogum, "novel": novel}[sys.argv[1] if len(sys.argv) > 1 else "ontogum"]()
    print(f"peak memory of the process: {peak_megabytes():.0f} MB")
