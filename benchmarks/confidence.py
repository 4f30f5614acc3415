"""How well confidence ranks errors.

On development data, after five epochs. The area under the ROC curve is the chance that a wrong answer has
less confidence than a right one.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from benchmarks.inputs import Bench, splits_of
from benchmarks.pages import Table
from esl_lab import Corpus, Model
from esl_lab.arrays import Flags

CASES = [
    ("pos", "ud_english_ewt", 12544),
    ("chunk", "conll2000", 4000),
    ("clause", "conll2001", 2000),
    ("parse", "ud_portuguese_bosque", 2000),
]


def _is_right(model: Model, gold: Corpus) -> Flags:
    """For each token. A clause is judged at its first."""
    predicted, target = model.predict(gold), str(model.settings.target)
    if model.task_name != "clause":
        return gold[target].equals(predicted[target])
    found, true = (model.task.read(corpus) for corpus in (predicted, gold))
    is_found_right = np.isin(*(spans.starts * gold.n_tokens + spans.ends for spans in (found, true)))
    return ~np.isin(np.arange(gold.n_tokens), found.starts[~is_found_right])


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for task, name, size in [("chunk", "sample", 100)] if bench.quick else CASES:
        splits = splits_of(name)
        model = Model(task, learner={"epochs": 5}).fit(splits.train.select(range(size)))
        confidences = model.confidences(splits.dev)
        is_answer = ~np.isnan(confidences)
        right, ranks = _is_right(model, splits.dev)[is_answer], rankdata(confidences[is_answer])
        rows.append(
            {"task": task, "corpus": name, "training sentences": size}
            | {"area under the curve": f"{roc_auc_score(right, ranks):.2f}"}
            | {"errors in the least confident tenth": f"{np.mean(ranks[~right] <= len(ranks) / 10):.0%}"}
        )
    yield Table("Errors", rows)
