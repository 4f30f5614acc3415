import numpy as np
import pytest
from sklearn.svm import LinearSVC

from esl_lab.features.generator import Generator
from esl_lab.features.rows import BasicFeature, Family, Rows, pack_sets
from esl_lab.features.templates import Template
from esl_lab.learners.binary import BinarySettings, Examples, Votes, updater_of
from esl_lab.learners.stage import Stage
from esl_lab.learners.svm import fit_svms

FAMILY = Family("rows", [BasicFeature("a"), BasicFeature("b"), BasicFeature("bag", is_set=True)], ["x", "y"])
SINGLES = [Template((name,)) for name in FAMILY.names]
N_ROWS = 40


@pytest.fixture
def examples():
    rng = np.random.default_rng(0)
    positions, members = pack_sets([rng.integers(0, 4, 2).tolist() for _ in range(N_ROWS)])
    values = np.column_stack((rng.integers(0, 3, (N_ROWS, 2)), positions)).astype(np.int32)
    return Examples(
        Rows(values, members), rng.choice([-1, 1], (N_ROWS, 2)).astype(np.float32), np.arange(N_ROWS + 1)
    )


@pytest.mark.parametrize("dual_kernel", [None, (0.5, 1, 2)])
def test_the_vote_is_the_mean_sign_over_every_step(examples, dual_kernel):
    templates = SINGLES if dual_kernel else [*SINGLES, Template(("a", "bag"), scale=0.5)]
    generator = Generator.untrained(FAMILY, templates, dual_kernel=dual_kernel)
    updater = updater_of(generator, Stage(examples, {}, np.arange(N_ROWS), BinarySettings(vote=True)))
    signs = []
    for step in range(N_ROWS):
        examples.learn(updater, 0.0, np.array([step]), step)
        signs.append(np.sign(generator.scorer.score(examples.rows)[:, :2]))
    for n_steps in (25, N_ROWS):
        votes = Votes.from_state(Votes.of(updater, n_steps).to_state(), FAMILY)
        expected = 100 * np.mean(signs[:n_steps], axis=0)
        assert votes.scorer(generator).score(examples.rows) == pytest.approx(expected, abs=1e-3)


def test_svm_weights_score_as_scikit_learn_does(examples):
    generator = Generator.untrained(FAMILY, [Template(("a",)), Template(("a", "b"), scale=0.25)])
    a, b = examples.rows.values[:, :2].T
    matrix = np.hstack((np.eye(3)[a], 0.5 * np.eye(9)[3 * a + b]))
    scores = fit_svms(generator, examples.rows, examples.signs, 0.1, 0).scorer.score(examples.rows)
    for label in range(2):
        svm = LinearSVC(C=0.1, loss="hinge", fit_intercept=False, tol=0.1, random_state=0)
        expected = svm.fit(matrix, examples.signs[:, label]).decision_function(matrix)
        assert scores[:, label] == pytest.approx(expected, abs=1e-4)
