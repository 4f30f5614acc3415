"""MUC, B³ and CEAF as version 8 of the official CoNLL scorer computes them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.corpus.mentions import Mentions
from esl_lab.metrics.evaluation import Evaluation, f1_of_ratios, percent


def _best_alignment(keys: Ints, responses: Ints, similarities: Floats) -> Flags:
    """Which of these overlapping pairs of entities the best one-to-one alignment holds."""
    if len(keys) == 0:
        return np.zeros(0, bool)
    n_keys, n_responses = keys.max() + 1, responses.max() + 1
    # Each key entity may stay alone, in a column of its own. The solver takes a weight of 0 for no edge.
    alone = np.arange(n_keys)
    weights = np.concatenate((similarities + 1.0, np.ones(n_keys)))
    places = (np.concatenate((keys, alone)), np.concatenate((responses, n_responses + alone)))
    graph = csr_array((weights, tuple(place.astype(np.int32) for place in places)))
    return min_weight_full_bipartite_matching(graph, maximize=True)[1][keys] == responses


def _entities(mentions: Mentions, bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """Each mention's entity numbered from 0, and each entity's size and document."""
    _, firsts, numbers, sizes = np.unique(
        mentions.entities, return_index=True, return_inverse=True, return_counts=True
    )
    return numbers, sizes, np.searchsorted(bounds, mentions.starts[firsts], "right") - 1


def score_coreference(gold: Mentions, predicted: Mentions, bounds: Ints) -> Evaluation:
    """Per document, for MUC, B³ and CEAF-e: recall's numerator and denominator, then precision's."""
    key_of, key_sizes, key_documents = _entities(gold, bounds)
    response_of, response_sizes, response_documents = _entities(predicted, bounds)
    twins = gold.find(predicted.starts, predicted.ends)
    stride = len(response_sizes) + 1
    pairs, shared = np.unique(
        key_of[twins[twins >= 0]] * stride + response_of[twins >= 0], return_counts=True
    )
    keys, responses = np.divmod(pairs, stride)
    likeness = 2 * shared / (key_sizes[keys] + response_sizes[responses])

    def table(recalled: Floats, precise: Floats, in_key: Floats, in_response: Floats) -> Floats:
        owners = (key_documents[keys], key_documents, key_documents[keys], response_documents)
        amounts = (recalled, in_key, precise, in_response)
        sums = [np.bincount(o, a, len(bounds) - 1) for o, a in zip(owners, amounts, strict=True)]
        return np.column_stack(sums).astype(float)

    by_entity = likeness * _best_alignment(keys, responses, likeness)
    by_mention = shared * _best_alignment(keys, responses, shared)
    squares = shared.astype(float) ** 2
    tables = {
        "muc": table(shared - 1, shared - 1, key_sizes - 1, response_sizes - 1),
        "bcub": table(
            squares / key_sizes[keys], squares / response_sizes[responses], key_sizes, response_sizes
        ),
        "ceafe": table(by_entity, by_entity, np.ones(len(key_sizes)), np.ones(len(response_sizes))),
        "ceafm": table(by_mention, by_mention, key_sizes, response_sizes),
        "mentions": table(shared, shared, key_sizes, response_sizes),
    }
    details = {name: _figures(counts.sum(axis=0)) for name, counts in tables.items()}
    return Evaluation("CoNLL", np.hstack([tables[name] for name in ("muc", "bcub", "ceafe")]), details)


def _figures(totals: Floats) -> dict[str, float]:
    return {
        "precision": float(percent(totals[2], totals[3])),
        "recall": float(percent(totals[0], totals[1])),
        "f1": float(f1_of_ratios(totals)),
    }
