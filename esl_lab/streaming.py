"""Predicting a file of any size, in constant memory and on several cores."""

import json
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

import numpy as np

from esl_lab.advice import option
from esl_lab.arrays import owners_of
from esl_lab.corpus.formats import TREEBANK_COLUMNS, as_treebank, refuse_nul_bytes, render_corpus
from esl_lab.corpus.formats.base import sample_of
from esl_lab.corpus.formats.jsonl import Record, numbered_records
from esl_lab.corpus.formats.span_records import own_tokens
from esl_lab.corpus.formats.text_spans import TextSpans
from esl_lab.corpus.streams import BLOCK_CHARACTERS, line_blocks, peek, stream_corpus, stream_lines
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.tokeniser import ANY_LANGUAGE, Tokens
from esl_lab.corpus.trees import write_heads
from esl_lab.errors import EslError, EslWarning
from esl_lab.model import Model
from esl_lab.model.raw_text import TextPredictor
from esl_lab.tasks.settings import Settings

_MOST_THREADS = 8
# A token's vectors take kilobytes, where its columns take bytes.
_BLOCK_CHARACTERS_WITH_VECTORS = 1 << 17
# An encoder spreads one block over all the cores, so a second thread has only to decode meanwhile.
_THREADS_WITH_AN_ENCODER = 2

Block = tuple[Model, Corpus]
"""A part of the input, with the model as it is set to read it."""
TextBlock = tuple[dict[int, Record], Tokens]
"""Some records by the numbers of their lines, with the tokens of their texts."""
Item = TypeVar("Item")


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
    text: bool = False,
    language: str | None = None,
) -> Iterator[str]:
    """The output's text, piece by piece, for text such as `esl_lab.files.text_chunks` gives.

    With `lines`, each line is a tokenised sentence, and with `text` it is raw text in the `language`.
    With `n_best`, each output line is a sentence as JSON.
    """
    if n_best and (confidence or probabilities):
        raise EslError("n-best output has its own scores, and takes no confidence or probabilities")
    if text and lines:
        raise EslError("give either --text, for raw text, or --lines, for sentences that are tokenised")
    has_encoder = any(settings.encoder for settings in _settings_in(model))
    jobs = jobs or min(os.cpu_count() or 1, _THREADS_WITH_AN_ENCODER if has_encoder else _MOST_THREADS)
    has_vectors = any(settings.has_vectors for settings in _settings_in(model))
    size = _BLOCK_CHARACTERS_WITH_VECTORS if has_vectors else BLOCK_CHARACTERS
    opening, chunks = peek(chunks)
    records = None if lines else _text_records(sample_of(opening), name, text)
    if text or records:
        if known or n_best:
            raise EslError("known tags and n-best output are for text that is cut into tokens")
        if records and not text and not (language or model.language):
            language = ANY_LANGUAGE
            message = f"{name} is cut by the tokeniser for any language, unless {option('language', 'CODE')}"
            warnings.warn(f"{message} names its own", EslWarning, stacklevel=2)
        return _predict_texts(
            TextPredictor(model, language, confidence, probabilities), chunks, name, records, jobs, size
        )

    def answer(block: Block) -> str:
        fixed, corpus = block
        if n_best:
            return _n_best_lines(fixed, corpus, n_best, known)
        return render_corpus(fixed.predict(corpus, known, confidence, probabilities))

    def blocks() -> Iterator[Block]:
        if lines:
            yield from (
                (model, _in_training_format(words, model)) for words in stream_lines(chunks, name, size)
            )
            return
        fixed = None
        for corpus in stream_corpus(chunks, name, model.task.reads_documents, size):
            # A short last block must not be read in another way than the first.
            fixed = fixed or model.fixed_to(corpus, known)
            yield fixed, corpus

    return _in_order(answer, blocks(), jobs)


def _settings_in(model: Model) -> Iterator[Settings]:
    """The settings of a model, and of each model that predicts one of its inputs."""
    yield model.settings
    for link in model.links:
        yield from _settings_in(link)


def _text_records(sample: str, name: str, may_be_raw: bool) -> TextSpans | None:
    """The dialect of a file that has its texts in JSON records. Raw text may start as JSON does."""
    try:
        return TextSpans.recognise(sample, name)
    except EslError:
        if may_be_raw:
            return None
        raise


def _predict_texts(
    predictor: TextPredictor,
    chunks: Iterable[str],
    name: str,
    dialect: TextSpans | None,
    jobs: int,
    size: int,
) -> Iterator[str]:
    """The answers for the lines of a file, or with a `dialect`, for its records.

    A record's own spans and `answer` are never read, so they cannot help to cut its text.
    """
    written = dialect or TextSpans()

    def blocks() -> Iterator[TextBlock]:
        for n_lines, text in line_blocks(chunks, size):
            refuse_nul_bytes(text, name, n_lines)
            if dialect:
                records = {number: record for number, _, record in numbered_records(text, name, n_lines)}
            else:
                lines = text.removesuffix("\n").split("\n") if text else []
                records = {number: {"text": line} for number, line in enumerate(lines, start=n_lines + 1)}
            texts, given = [], {}
            for number, record in records.items():
                place = f"{name}, line {number}"
                texts.append(written.layout.text_of(record, place))
                if bounds := own_tokens(record, texts[-1], place):
                    given[len(texts) - 1] = bounds
            yield records, predictor.cut(texts, given)

    def answer(block: TextBlock) -> str:
        records, tokens = block
        if not predictor.gives_spans:
            return predictor.conllu(tokens, list(records))
        found = zip(records.values(), predictor.spans(tokens), strict=True)
        return written.lines_of(written.layout.with_spans(*pair, predictor.measures) for pair in found)

    return _in_order(answer, blocks(), jobs)


def _in_order(work: Callable[[Item], str], items: Iterable[Item], jobs: int) -> Iterator[str]:
    """As `Executor.map`, but reading only a little ahead. Kernels release the GIL, so threads suffice."""
    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[str]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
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
