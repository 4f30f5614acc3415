"""Scoring one corpus against another, without a model."""

import re
import warnings
from dataclasses import replace
from typing import Any

from esl_lab.corpus.alignment import check_same_tokens
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError, EslWarning
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.model import resolve_settings
from esl_lab.model.columns import settle_columns
from esl_lab.signals import safe_interrupts
from esl_lab.tasks import task_class

_CONFIDENCE = re.compile(r"-?\d+\.\d\d|-?inf|_")


@safe_interrupts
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
    check_same_tokens(gold, predicted)
    predicted = _without_confidence(gold, predicted)
    predicted_settings = settle_columns(predicted, given, chosen.column_defaults)
    predicted = predicted.renamed(predicted_settings.columns or [])
    if task == "pos" and given.target is None:
        _refuse_another_target(gold, predicted, str(gold_settings.target))
    answers = {str(gold_settings.target): predicted[str(predicted_settings.target)]}
    evaluation = chosen(gold_settings).evaluate(gold, predicted.with_columns(answers))
    for note in evaluation.notes:
        warnings.warn(note, EslWarning, stacklevel=2)
    return evaluation


def _split_last_columns(corpus: Corpus) -> tuple[Corpus, Corpus]:
    if not corpus.is_plain or len(corpus.columns) < 3:
        raise EslError(
            f"{corpus.name} alone must have words, then gold and predicted tags as its last two columns"
        )
    columns = list(corpus.columns.values())
    gold, predicted = (replace(corpus, columns={"1": columns[0], "2": answers}) for answers in columns[-2:])
    return gold, predicted


def _without_confidence(gold: Corpus, predicted: Corpus) -> Corpus:
    """Less the last column, if it is one more than the gold corpus has and `predict` wrote it."""
    *kept, last = predicted.columns
    if len(kept) == len(gold.columns) and all(map(_CONFIDENCE.fullmatch, predicted[last].values)):
        return replace(predicted, columns={name: predicted[name] for name in kept})
    return predicted


def _refuse_another_target(gold: Corpus, predicted: Corpus, target: str) -> None:
    """A tagger may have predicted any column, and its untouched neighbour would score 100."""
    shared = [name for name in gold.columns if name in predicted.columns]
    changed = [name for name in shared if not gold[name].equals(predicted[name]).all()]
    if len(changed) == 1 and changed[0] not in (target, "word", "misc"):
        number = list(gold.columns).index(changed[0]) + 1
        raise EslError(
            f"the files agree in their {target!r} column, and differ only in column {number}. "
            f"Say which to score, as in --target {number}."
        )
