"""The compiled dense block against plain matrix algebra."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.corpus.vectors import OUTSIDE_ROW, TokenVectors
from esl_lab.features.dense import DenseBlock
from esl_lab.features.generator import DENSE_TERM, Generator
from esl_lab.features.rows import FIRST_POSITION, BasicFeature, Family, Rows
from esl_lab.model.whitening import Whitening

N_TOKENS, N_ROWS, N_STEPS = 7, 9, 12
ENDS = [BasicFeature("first", is_vector=True), BasicFeature("second", is_vector=True)]


def made(random, n_labels, width, dropout=0.0):
    """With no labels, the block is a product. Returns a generator, vectors, rows and each row's two ends."""
    labels = [str(label) for label in range(n_labels)]
    family = Family("parts", ENDS, labels) if labels else Family("parts", ENDS, product=("first", "second"))
    dense = DenseBlock.untrained(family, width, 3.0, dropout)
    table = random.normal(size=(5, width)).astype(np.float32)
    vectors = TokenVectors(random.integers(1, 5, N_TOKENS).astype(np.int32), table)
    positions = random.integers(FIRST_POSITION + N_TOKENS, size=(N_ROWS, 2)).astype(np.int32)
    ends = table[np.concatenate(([OUTSIDE_ROW] * FIRST_POSITION, vectors.rows))[positions]]
    generator = replace(Generator.untrained(family, []), dense=dense)
    return generator, vectors, Rows(positions, np.zeros(0, np.int32)), ends.astype(np.float64)


def features_of(ends, n_labels):
    """[row, feature], scaled so that with numbers of variance 1 the squared length is 3."""
    values = ends.reshape(N_ROWS, -1) if n_labels else np.einsum("ri,rj->rij", ends[:, 0], ends[:, 1])
    values = values.reshape(N_ROWS, -1)
    return values * np.sqrt(3 / values.shape[1])


@settings(max_examples=20)
@given(st.sampled_from([0, 1, 3, 20]), st.sampled_from([16, 32, 48]), st.integers(0, 99))
def test_it_scores_updates_and_averages_as_a_matrix_does(n_labels, width, seed):
    random = np.random.default_rng(seed)
    generator, vectors, rows, ends = made(random, n_labels, width)
    features, n_outputs = features_of(ends, n_labels), max(n_labels, 1)
    weights, total = np.zeros((2, n_outputs, features.shape[1]))
    for step in range(N_STEPS):
        chosen, labels = np.sort(random.integers(N_ROWS, size=4)), random.integers(n_outputs, size=4)
        amounts = random.normal(size=4).astype(np.float32)
        generator.scorer_with(vectors).update(rows, chosen, labels, amounts, step)
        np.add.at(weights, labels, amounts[:, None] * features[chosen])
        total += weights

    mean = generator.averaged(N_STEPS)
    stored = Generator.from_state(generator.family, mean.to_state())
    for one, expected in [(generator, weights), (mean, total / N_STEPS), (stored, total / N_STEPS)]:
        scores = one.scorer_with(vectors).score(rows)[:, :n_outputs]
        assert scores == pytest.approx(features @ expected.T, abs=1e-3)
    terms = dict(generator.terms(rows, 2, 0, vectors))
    assert terms == {DENSE_TERM: pytest.approx(features[2] @ weights[0], abs=1e-3)}


def test_adagrad_gives_each_weight_its_own_rate():
    generator, vectors, rows, ends = made(np.random.default_rng(0), 2, 16)
    generator.dense.store.use_adagrad(0.3)
    weights, squares = np.zeros((2, 32))
    for step, amount in enumerate([0.5, -0.25, 1.0]):
        update = np.array([step]), np.array([1]), np.array([amount], np.float32)
        generator.scorer_with(vectors).update(rows, *update, step)
        gradient = amount * ends[step].ravel()
        squares += gradient**2
        weights += 0.3 * gradient / np.sqrt(1 + squares)
    assert generator.dense.weights[1] == pytest.approx(weights, abs=1e-5)
    assert not generator.dense.weights[0].any()


def test_dropout_hides_the_same_numbers_in_scoring_and_updating_and_none_afterwards():
    generator, vectors, rows, ends = made(np.random.default_rng(0), 1, 48, dropout=0.5)
    scorer, whole = generator.scorer_with(vectors), features_of(ends, 1)[0]
    with generator.dense.dropping(np.random.default_rng(1)):
        scorer.update(rows, np.array([0]), np.array([0]), np.ones(1, np.float32), 0)
        while_dropping = scorer.score(rows)[0, 0]
    is_kept = generator.dense.weights[0] != 0
    assert 0.3 < is_kept.mean() < 0.7
    assert while_dropping == pytest.approx(4 * (whole[is_kept] ** 2).sum(), rel=1e-4)
    assert scorer.score(rows)[0, 0] == pytest.approx(while_dropping / 2, rel=1e-4)


@pytest.mark.parametrize("strength", [0, 1])
def test_whitening_gives_uncorrelated_components_of_mean_variance_one(strength):
    random = np.random.default_rng(0)
    mixing = np.eye(4) + 0.5 * random.normal(size=(4, 4))
    raw = (random.normal(size=(2000, 4)) @ mixing * [1, 10, 1000, 0.01] + 7).astype(np.float32)
    whitening = Whitening.learn(lambda rows: raw[rows], np.arange(len(raw)), strength)
    covariance = np.cov(whitening.table(lambda rows: raw[rows], len(raw))[1:, 2:6].T)
    variances = np.diag(covariance)
    assert covariance == pytest.approx(np.diag(variances), abs=0.01)
    assert variances.mean() == pytest.approx(1, abs=0.01)
    assert (variances[0] < 1.2 * variances[1]) == (strength == 1)
