from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab.compiled.lanes import padded
from esl_lab.decoders.viterbi import Transitions, viterbi


def decode(scores, pairs, allowed):
    table = np.zeros((len(scores), padded(scores.shape[1])), np.float32)
    table[:, : scores.shape[1]] = scores
    tags = np.empty(len(scores), np.int32)
    viterbi(table, Transitions.of(allowed, pairs.astype(np.float32)), tags)
    return tags.tolist()


def total(tags, scores, pairs, allowed):
    steps = list(pairwise([-1, *tags, -1]))
    if not all(allowed[step] for step in steps):
        return -np.inf
    return sum(pairs[step] for step in steps) + scores[range(len(tags)), tags].sum()


def problem(seed, n_tokens, n_tags, spread, forbidden):
    random = np.random.default_rng(seed)
    allowed = random.random((n_tags + 1, n_tags + 1)) >= forbidden
    allowed[[0, 0, -1], [0, -1, 0]] = True
    return (
        random.integers(-spread, spread, (n_tokens, n_tags)),
        random.integers(-5, 5, allowed.shape),
        allowed,
    )


@given(
    st.integers(0, 9999),
    st.integers(1, 5),
    st.integers(1, 4),
    st.sampled_from([1, 40]),
    st.sampled_from([0, 0.4]),
)
def test_against_exhaustive_search(seed, n_tokens, n_tags, spread, forbidden):
    given = problem(seed, n_tokens, n_tags, spread, forbidden)
    best = max(total(list(tags), *given) for tags in product(range(n_tags), repeat=n_tokens))
    assert total(decode(*given), *given) == best


@pytest.mark.parametrize(("n_tags", "forbidden"), [(16, 0), (17, 0.5), (182, 0), (520, 0)])
def test_skipping_tags_loses_nothing_against_the_full_step(n_tags, forbidden):
    scores, pairs, allowed = given = problem(n_tags, 30, n_tags, 60, forbidden)
    steps = np.where(allowed, pairs, -np.inf)
    best = steps[-1, :-1] + scores[0]
    for row in scores[1:]:
        best = (best[:, None] + steps[:-1, :-1]).max(axis=0) + row
    assert total(decode(*given), *given) == (best + steps[:-1, -1]).max()
