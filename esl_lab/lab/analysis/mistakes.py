"""Where a model goes wrong. Use development data: choices made from test errors spoil the test."""

import numpy as np
import pandas as pd

from esl_lab.corpus.conversion import CorpusLike
from esl_lab.errors import EslError
from esl_lab.metrics.evaluation import metric_named
from esl_lab.model import Model

_WORDS_SHOWN = 60


def confusions(model: Model, gold: CorpusLike, column: str | None = None) -> pd.DataFrame:
    """How often each gold label is mistaken for each other, commonest first, with the commonest word.

    Parameters
    ----------
    model
        A fitted model.
    gold
        The corpus with the right answers.
    column
        The labels to compare. By default they are the model's target, or for a parser the relations, as a
        head's number says nothing.

    Examples
    --------
    >>> table = analysis.confusions(model, dev)
    """
    gold, answers = model.compared(gold)
    column = column or ("deprel" if model.settings.target == "head" else str(model.settings.target))
    right, predicted = gold[column], answers[column]
    wrong = np.flatnonzero(~right.equals(predicted))
    sides = {"gold": right, "predicted": predicted, "word": gold[model.settings.given_inputs[0]]}
    cases = pd.DataFrame({name: side.take(wrong).strings() for name, side in sides.items()}, dtype=str)
    by_word = cases.value_counts().reset_index()
    table = by_word.groupby(["gold", "predicted"]).agg(count=("count", "sum"), word=("word", "first"))
    table.insert(1, "share", table["count"] / max(len(wrong), 1))
    return table.sort_values("count", ascending=False, kind="stable").reset_index()


def worst_sentences(model: Model, gold: CorpusLike, top: int = 10) -> pd.DataFrame:
    """The sentences, or documents, that cost the most: without one, the score would be higher by its `cost`.

    `sentence` counts from 0, and for a document is its first.

    Parameters
    ----------
    model
        A fitted model.
    gold
        The corpus with the right answers.
    top
        How many rows to keep.

    Examples
    --------
    >>> table = analysis.worst_sentences(model, dev, top=3)
    """
    gold, predicted = model.compared(gold)
    evaluation = model.task.evaluate(gold, predicted)
    counts, pool = evaluation.counts, metric_named(evaluation.metric).scores
    units = np.arange(len(gold) + 1) if len(counts) == len(gold) else gold.units
    if len(counts) == 1:
        units = np.array([0, len(gold)])
    if len(counts) != len(units) - 1:
        raise EslError(
            f"{evaluation.metric} is counted by neither the sentences nor the documents of {gold.name}"
        )
    costs = pool(counts.sum(axis=0) - counts) - evaluation.score
    words, rows = gold[model.settings.given_inputs[0]], []
    for unit in np.argsort(-costs, kind="stable")[:top]:
        start, end = gold.offsets[units[unit : unit + 2]]
        text = " ".join(words.take(np.arange(start, min(end, start + _WORDS_SHOWN))).strings())
        text += " …" * int(end - start > _WORDS_SHOWN)
        rows.append((units[unit], end - start, float(pool(counts[unit])), costs[unit], text))
    return pd.DataFrame(rows, columns=["sentence", "tokens", "score", "cost", "text"])
