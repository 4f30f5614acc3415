import numpy as np
import pytest
from scipy import stats

from esl_lab.errors import EslError
from esl_lab.metrics.evaluation import Evaluation, pooled_f1
from esl_lab.metrics.significance import (
    Difference,
    SignTest,
    difference_from_figure,
    differences,
    holm,
    paired_bootstrap,
    stack_runs,
)


def chunker(random, gold, recall):
    correct = random.binomial(gold, recall)
    return Evaluation("F1", np.column_stack((correct, correct + random.poisson(0.5, len(gold)), gold)))


@pytest.fixture
def pair():
    random = np.random.default_rng(1)
    gold = random.integers(1, 20, 300)
    return chunker(random, gold, 0.93), chunker(random, gold, 0.9)


def test_the_interval_is_the_one_that_scipy_finds_by_pooling_each_draw(pair):
    better, worse = pair

    def gap(drawn):
        return pooled_f1(better.counts[drawn].sum(axis=0)) - pooled_f1(worse.counts[drawn].sum(axis=0))

    expected = stats.bootstrap([np.arange(300)], gap, n_resamples=4000, method="percentile", rng=0)
    found = paired_bootstrap(better, worse, n_resamples=4000)
    assert found.points == pytest.approx(better.score - worse.score)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval, abs=0.05)
    assert found.is_significant


def test_swapping_the_systems_mirrors_the_result(pair):
    one, other = paired_bootstrap(*pair), paired_bootstrap(*reversed(pair))
    assert (one.points, one.low, one.p_value) == pytest.approx((-other.points, -other.high, other.p_value))


def test_a_system_is_level_with_itself_over_any_number_of_seeds(pair):
    assert str(paired_bootstrap([pair[0]] * 3, pair[0])) == "+0.00 [+0.00, +0.00], p = 1.000"


def test_equally_good_systems_differ_one_time_in_twenty():
    random = np.random.default_rng(0)
    gold = random.integers(1, 20, 100)
    tests = [
        paired_bootstrap(chunker(random, gold, 0.9), chunker(random, gold, 0.9), 300) for _ in range(300)
    ]
    assert 0.02 < np.mean([test.is_significant for test in tests]) < 0.09


def test_seeds_are_averaged_and_folds_pooled(pair):
    better, worse = pair
    runs = [(0, 1, better.counts[100:]), (0, 0, better.counts[:100]), (7, 0, worse.counts[:100])]
    seeds = stack_runs([*runs, (7, 1, worse.counts[100:])])
    (half,) = differences("F1", [seeds], worse.counts)
    whole = paired_bootstrap(better, worse)
    assert (half.points, half.low, half.high) == pytest.approx(
        np.array([whole.points, whole.low, whole.high]) / 2
    )
    with pytest.raises(EslError, match="same data"):
        stack_runs(runs)


@pytest.mark.parametrize("n_documents", [1, 2, 5])
def test_a_handful_of_documents_proves_nothing(n_documents):
    right, wrong = (Evaluation("accuracy", np.tile([correct, 10], (n_documents, 1))) for correct in (9, 5))
    assert not paired_bootstrap(right, wrong).is_significant


def test_different_data_or_metrics_are_refused(pair):
    with pytest.raises(EslError, match="299 sentences or documents and the other 300"):
        paired_bootstrap(Evaluation("F1", pair[0].counts[1:]), pair[1])
    with pytest.raises(EslError, match="F1 with accuracy"):
        paired_bootstrap(Evaluation("accuracy", pair[0].counts[:, :2]), pair[1])


@pytest.mark.parametrize(
    ("difference", "words"),
    [
        (Difference(3.83, -0.26, 8.39, 0.07), "undecided"),
        (Difference(0.05, -0.1, 0.2, 0.5), "level within 0.3"),
        (Difference(-0.1, -0.31, 0.1, 0.4), "undecided"),
        (Difference(0.05, 0.03, 0.08, 0.001), "ahead"),
        (Difference(-2, -3, -1, 0.001), "behind"),
    ],
)
def test_no_difference_shown_is_level_only_within_the_margin(difference, words):
    assert difference.verdict_text(0.3) == words


@pytest.mark.parametrize(("n_sentences", "verdict"), [(20, "undecided"), (2000, "level")])
def test_agreeing_on_a_few_sentences_does_not_make_systems_level(n_sentences, verdict):
    same = Evaluation("F1", np.tile([9, 10, 10], (n_sentences, 1)))
    assert paired_bootstrap(same, same).verdict(0.3) == verdict


def test_a_score_is_set_against_a_quoted_figure_with_its_own_interval(pair):
    counts = pair[0].counts

    def score(drawn):
        return pooled_f1(counts[drawn].sum(axis=0))

    low, high = stats.bootstrap(
        [np.arange(300)], score, n_resamples=2000, method="percentile", rng=0
    ).confidence_interval
    found = difference_from_figure("F1", counts, 80)
    assert found.points == pytest.approx(pair[0].score - 80)
    assert (found.low, found.high) == pytest.approx((low - 80, high - 80), abs=0.15)


def test_holms_adjustment_steps_down_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert holm([0.7, 0.6]) == [1, 1]


@pytest.mark.parametrize(
    ("wins", "losses", "verdict"),
    [(6, 0, "ahead"), (5, 0, "undecided"), (1, 9, "behind"), (4, 4, "undecided")],
)
def test_many_small_wins_in_one_direction_are_evidence(wins, losses, verdict):
    test = SignTest.of([0.01] * wins + [-5.0] * losses + [0.0])
    assert test.p_value == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert test.verdict == verdict
