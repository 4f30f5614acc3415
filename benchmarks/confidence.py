"""How well confidence ranks errors on development data: `python benchmarks/confidence.py`.

The area under the ROC curve is the chance that a wrong answer has less confidence than a right one.
"""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from esl_lab import Model
from esl_lab.corpus.catalogue import load_corpus

CASES = [
    ("pos", "ud_english_ewt", 12544),
    ("chunk", "conll2000", 4000),
    ("clause", "conll2001", 2000),
    ("parse", "ud_portuguese_bosque", 2000),
]

print("| task | corpus | training sentences | area under the curve | errors in the least confident tenth |")
print("| --- " * 5 + "|")
for task, name, size in CASES:
    splits = load_corpus(name)
    model = Model(task, learner={"epochs": 5}).fit(splits.train.select(range(size)))
    gold, predicted, confidences = splits.dev, model.predict(splits.dev), model.confidences(splits.dev)
    right = gold[model.settings.target].equals(predicted[model.settings.target])
    if task == "clause":
        found, true = (model.task.read(corpus) for corpus in (predicted, gold))
        right[:] = True
        right[
            found.starts[
                ~np.isin(found.starts * gold.n_tokens + found.ends, true.starts * gold.n_tokens + true.ends)
            ]
        ] = False
    right, ranks = right[~np.isnan(confidences)], rankdata(confidences[~np.isnan(confidences)])
    caught = np.mean(ranks[~right] <= len(ranks) / 10)
    print(f"| {task} | {name} | {size:,} | {roc_auc_score(right, ranks):.2f} | {caught:.0%} |", flush=True)
