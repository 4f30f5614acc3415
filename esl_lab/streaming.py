"""Predicting a file of any size, in constant memory and on several cores."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.formats import TREEBANK_COLUMNS, as_treebank, render_corpus
from esl_lab.corpus.streams import stream_corpus, stream_lines
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.trees import write_heads
from esl_lab.errors import EslError
from esl_lab.model import Model

_MOST_THREADS = 8

Block = tuple[Model, Corpus]
"""A part of the input, with the model as it is set to read it."""


def predict_stream(
    model: Model,
    chunks: Iterable[str],
    name: str = "the input",
    jobs: int | None = None,
    lines: bool = False,
    known: bool = False,
    confidence: bool = False,
    n_best: int | None = None,
    probabilities: bool = False,
) -> Iterator[str]:
    """The output's text, piece by piece, for text such as `esl_lab.files.text_chunks` gives.

    With `lines`, each line is a tokenised sentence. With `n_best`, each output line is a sentence as JSON.
    """
    if n_best and (confidence or probabilities):
        raise EslError("n-best output has its own scores, and takes no confidence or probabilities")

    def answer(block: Block) -> str:
        fixed, corpus = block
        if n_best:
            return _n_best_lines(fixed, corpus, n_best, known)
        return render_corpus(fixed.predict(corpus, known, confidence, probabilities))

    def blocks() -> Iterator[Block]:
        if lines:
            yield from ((model, _in_training_format(words, model)) for words in stream_lines(chunks, name))
            return
        fixed = None
        for corpus in stream_corpus(chunks, name, model.task.reads_documents):
            # A short last block must not be read in another way than the first.
            fixed = fixed or model.fixed_to(corpus, known)
            yield fixed, corpus

    return _in_order(answer, blocks(), jobs or min(os.cpu_count() or 1, _MOST_THREADS))


def _in_order(work: Callable[[Block], str], items: Iterable[Block], jobs: int) -> Iterator[str]:
    """As `Executor.map`, but reading only a little ahead. Kernels release the GIL, so threads suffice."""
    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[str]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _in_training_format(words: Corpus, model: Model) -> Corpus:
    if tuple(model.settings.columns or ())[:2] != TREEBANK_COLUMNS[:2]:
        return words.renamed((model.settings.inputs or ())[:1])
    # An empty column must not pass for the tags that the model needs.
    model.named(words)
    empty = Column(np.zeros(words.n_tokens, np.int32), ["_"])
    ids = write_heads(
        (np.arange(words.n_tokens) - words.offsets[owners_of(words.offsets)] + 1).astype(np.int32)
    )
    return as_treebank(
        replace(words, columns=dict.fromkeys(TREEBANK_COLUMNS, empty) | {"id": ids} | words.columns)
    )


def _n_best_lines(model: Model, corpus: Corpus, n: int, known: bool) -> str:
    words = model.named(corpus, known).sentences(model.settings.given_inputs[0])
    records = (
        {
            "words": sentence,
            "best": [{"behind": round(behind, 4), "tags": tags} for behind, tags in sequences],
        }
        for sentence, sequences in zip(words, model.n_best(corpus, n, known), strict=True)
    )
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
