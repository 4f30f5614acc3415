"""Precision, recall and F1 of exact typed spans, flat or nested."""

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column
from esl_lab.metrics.evaluation import Evaluation, precision_recall_f1


def _matched(gold: Ints, predicted: Ints) -> Flags:
    """Which predicted keys are gold. A key that is listed twice matches only as often as both list it."""
    order = np.argsort(predicted, kind="stable")
    ordered, gold = predicted[order], np.sort(gold)
    repeat = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    matched = np.empty(len(order), bool)
    matched[order] = repeat < np.searchsorted(gold, ordered, "right") - np.searchsorted(gold, ordered)
    return matched


def correct_spans(gold: Spans, predicted: Spans) -> Flags:
    """Which predicted spans have the two ends and the type of a gold one."""
    types = Column.concat([gold.types, predicted.types])
    starts = np.concatenate((gold.starts, predicted.starts))
    ends = np.concatenate((gold.ends, predicted.ends))
    longest = int((ends - starts).max(initial=0)) + 1
    keys = (starts.astype(np.int64) * longest + ends - starts) * len(types.values) + types.codes
    return _matched(keys[: len(gold)], keys[len(gold) :])


def score_spans(gold: Spans, predicted: Spans, offsets: Ints) -> Evaluation:
    """Counts of (correct, predicted, gold) per sentence, with scores for each type among the details."""
    types = Column.concat([gold.types, predicted.types])
    starts = np.concatenate((gold.starts, predicted.starts))
    is_gold = np.arange(len(starts)) < len(gold)
    is_correct = np.concatenate((np.zeros(len(gold), bool), correct_spans(gold, predicted)))

    def counts_by(groups: Ints, n_groups: int) -> Ints:
        kinds = (is_correct, ~is_gold, is_gold)
        return np.column_stack([np.bincount(groups[kind], minlength=n_groups) for kind in kinds])

    def figures(totals: Ints) -> dict[str, float]:
        return precision_recall_f1(totals) | dict(
            zip(("correct", "predicted", "gold"), totals.tolist(), strict=True)
        )

    counts = counts_by(owners_of(offsets)[starts], len(offsets) - 1)
    by_type = dict(zip(types.values, counts_by(types.codes, len(types.values)), strict=True))
    details = figures(counts.sum(axis=0)) | {
        "types": {name: figures(by_type[name]) for name in sorted(by_type)}
    }
    return Evaluation("F1", counts, details)
