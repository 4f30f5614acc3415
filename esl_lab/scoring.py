"""Scoring one corpus against another, without a model."""

from dataclasses import replace
from typing import Any

import numpy as np

from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.model import resolve_settings
from esl_lab.tasks import task_class
from esl_lab.tasks.columns import settle_columns


def evaluate(task: str, gold: Corpus, predicted: Corpus | None = None, **settings: Any) -> Evaluation:
    """Score one corpus against another, or a corpus whose last two columns are gold and predicted tags."""
    chosen = task_class(task, settings.get("method"))
    if gold.n_tokens == 0:
        raise EslError(f"{gold.name} holds no tokens")
    if predicted is None:
        gold, predicted = _split_last_columns(gold)
    given = resolve_settings(task, settings)
    gold_settings = settle_columns(gold, given, chosen.column_defaults)
    gold = gold.renamed(gold_settings.columns or [])
    _check_same_tokens(gold, predicted)
    predicted_settings = settle_columns(predicted, given, chosen.column_defaults)
    predicted = predicted.renamed(predicted_settings.columns or [])
    answers = {str(gold_settings.target): predicted[str(predicted_settings.target)]}
    return chosen(gold_settings).evaluate(gold, predicted.with_columns(answers))


def _split_last_columns(corpus: Corpus) -> tuple[Corpus, Corpus]:
    if corpus.format != "columns" or len(corpus.columns) < 3:
        raise EslError(
            f"{corpus.name} alone must have words, then gold and predicted tags as its last two columns"
        )
    columns = list(corpus.columns.values())
    gold, predicted = (replace(corpus, columns={"1": columns[0], "2": answers}) for answers in columns[-2:])
    return gold, predicted


def _check_same_tokens(gold: Corpus, predicted: Corpus) -> None:
    shared = np.arange(min(gold.n_tokens, predicted.n_tokens))
    words = [
        (c.columns.get("word") or next(iter(c.columns.values()))).take(shared) for c in (gold, predicted)
    ]
    starts = [np.isin(shared, corpus.offsets) for corpus in (gold, predicted)]
    # The coreference scorer's own five-column files name the same token differently in key and response.
    same_word = words[0].equals(words[1]) | (gold.format == "conll2012" and len(gold.columns) == 5)
    differences = np.flatnonzero(~same_word | (starts[0] != starts[1]))
    if len(differences):
        token = differences[0]
        if same_word[token]:
            starting, other = (gold, predicted) if starts[0][token] else (predicted, gold)
            raise EslError(f"a sentence starts at {starting.locate(token)}, but not at {other.locate(token)}")
        gold_word, predicted_word = (column.values[column.codes[token]] for column in words)
        raise EslError(
            f"the tokens differ: {gold.locate(token)} has {gold_word!r}, "
            f"and {predicted.locate(token)} has {predicted_word!r}"
        )
    if gold.n_tokens != predicted.n_tokens:
        longer, shorter = (gold, predicted) if gold.n_tokens > predicted.n_tokens else (predicted, gold)
        raise EslError(f"{shorter.name} ends early: it has nothing for {longer.locate(len(shared))}")
