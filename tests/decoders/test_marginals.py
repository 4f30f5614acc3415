"""The probabilities of tags, pairs, spans and arcs, against sums over every structure."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from esl_lab.arrays import offsets_of
from esl_lab.corpus.schemes import all_tags, legal_pairs, read_spans
from esl_lab.corpus.table import Column
from esl_lab.decoders.arc_graph import arc_graph
from esl_lab.decoders.forward_backward import Potentials, add_pair_counts, posterior_of
from esl_lab.decoders.matrix_tree import arc_marginals
from esl_lab.decoders.viterbi import Transitions
from esl_lab.tasks.tagging.span_probabilities import span_probabilities
from tests.decoders.test_trees import all_trees, candidate_heads
from tests.decoders.test_viterbi import problem, total

seeds, temperatures = st.integers(0, 9999), st.sampled_from([1.0, 2.5])


def forward_backward(scores, pairs, allowed, temperature, offsets=None):
    potentials = Potentials.for_tags(scores.shape[1])
    potentials.refresh(Transitions.of(allowed, pairs.astype(np.float32)), temperature)
    offsets = np.array([0, len(scores)]) if offsets is None else offsets
    return posterior_of(scores.astype(np.float32), offsets, potentials, temperature), potentials


def every_sequence(scores, pairs, allowed, temperature):
    sequences = [list(tags) for tags in product(range(scores.shape[1]), repeat=len(scores))]
    totals = np.array([total(tags, scores, pairs, allowed) for tags in sequences])
    return list(zip(sequences, softmax(totals / temperature), strict=True))


@given(seeds, st.integers(1, 4), st.integers(1, 4), st.sampled_from([0, 0.4]), temperatures)
def test_tags_and_pairs(seed, n_tokens, n_tags, forbidden, temperature):
    chain = problem(seed, n_tokens, n_tags, 6, forbidden)
    tags, pairs = np.zeros((n_tokens, n_tags)), np.zeros((n_tags + 1, n_tags + 1))
    for sequence, probability in every_sequence(*chain, temperature):
        tags[range(n_tokens), sequence] += probability
        for pair in pairwise([-1, *sequence, -1]):
            pairs[pair] += probability
    posterior, potentials = forward_backward(*chain, temperature)
    counts = np.zeros_like(pairs)
    add_pair_counts(posterior, potentials, 0.0, 1.0, counts)
    assert posterior.marginals == pytest.approx(tags, abs=1e-6)
    assert counts == pytest.approx(pairs, abs=1e-6)


def test_a_long_sentence_with_huge_scores_neither_overflows_nor_vanishes():
    posterior, _ = forward_backward(*problem(0, 3000, 9, 5000, 0.3), 1.0)
    assert posterior.marginals.sum(axis=1) == pytest.approx(1)


def spans_in(codes, tags):
    spans = read_spans(Column(np.array(codes, np.int32), tags), np.array([0, len(codes)]))
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.strings(), strict=True))


@pytest.mark.parametrize("scheme", ["iob2", "ioe2", "bioes"])
@pytest.mark.parametrize("seed", range(4))
def test_spans(scheme, seed):
    random, tags = np.random.default_rng(seed), all_tags(["A", "B"], scheme)
    allowed, offsets = legal_pairs(tags, scheme), np.array([0, 3, 4, 7])
    scores, pairs = random.normal(size=(7, len(tags))), random.normal(size=allowed.shape)
    chosen, expected = [], []
    for start, end in pairwise(offsets):
        legal = [case for case in every_sequence(scores[start:end], pairs, allowed, 1.0) if case[1] > 0]
        drawn = legal[random.integers(len(legal))][0]
        chosen += drawn
        for span in spans_in(drawn, tags):
            expected.append(sum(share for sequence, share in legal if span in spans_in(sequence, tags)))
    column = Column(np.array(chosen, np.int32), tags)
    posterior, potentials = forward_backward(scores, pairs, allowed, 1.0, offsets)
    found = span_probabilities(posterior, potentials, column, read_spans(column, offsets), offsets, scheme)
    assert expected
    assert found == pytest.approx(expected, abs=1e-6)


@given(seeds, st.integers(1, 4), st.booleans(), st.sampled_from([0.5, 1]), temperatures)
def test_arcs(seed, n_words, single_root, share, temperature):
    random = np.random.default_rng(seed)
    candidates = candidate_heads(random, n_words, share)
    graph = arc_graph(offsets_of(list(map(len, candidates))), np.concatenate(candidates).astype(np.int32))
    scores = random.normal(0, 3, len(graph.heads)).astype(np.float32)
    table = np.full((n_words + 1, n_words + 1), -np.inf)
    table[graph.modifiers, graph.heads] = scores
    trees, words = all_trees(n_words, single_root, False), np.arange(1, n_words + 1)
    expected = np.zeros_like(table)
    for heads, probability in zip(trees, softmax(table[words, trees].sum(axis=1) / temperature), strict=True):
        expected[words, heads] += probability
    found = arc_marginals(graph, scores, single_root, temperature)
    assert found == pytest.approx(expected[graph.modifiers, graph.heads], abs=1e-5)
