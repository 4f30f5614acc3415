"""F1 of quotations with their authors, where any mention of the right speaker is right."""

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.quotations import NOBODY, Quotations
from esl_lab.metrics.evaluation import Evaluation, percent, precision_recall_f1


def score_quotations(gold: Quotations, predicted: Quotations, bounds: Ints) -> Evaluation:
    """(correct, predicted, gold) per document. Of a predicted speaker, the first mention counts."""
    quotes, authors = predicted.quotes, predicted.authors
    twins = gold.quotes.find(quotes.starts, quotes.ends)
    speakers = gold.authors.entities_at(authors.starts, authors.ends)
    # Naming a mention that is nobody's is not the same as naming no author.
    named = np.append(np.where(speakers < 0, NOBODY - 1, speakers), NOBODY)[predicted.first_authors()]
    is_correct = (twins >= 0) & (np.append(gold.quotes.entities, NOBODY)[twins] == named)
    documents = [
        np.searchsorted(bounds, starts, "right") - 1
        for starts in (quotes.starts[is_correct], quotes.starts, gold.quotes.starts)
    ]
    counts = np.column_stack([np.bincount(owners, minlength=len(bounds) - 1) for owners in documents])
    totals, n_spans = counts.sum(axis=0), int((twins >= 0).sum())
    details = precision_recall_f1(totals) | {
        "spans": precision_recall_f1(np.array([n_spans, *totals[1:]])),
        "attribution": float(percent(totals[0], n_spans)),
    }
    return Evaluation("F1", counts, details)
