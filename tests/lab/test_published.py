import pytest

from esl_lab.lab.published import error_reduction, published, published_figure


def test_every_figure_has_one_key_and_a_citation():
    figures = published().figures
    assert len({figure.key for figure in figures}) == len(figures)
    assert {figure.source for figure in figures} <= set(published().sources)


def test_published_precision_and_recall_give_the_published_f1():
    for figure in published().figures:
        if figure.precision:
            f1 = 2 * figure.precision * figure.recall / (figure.precision + figure.recall)
            assert f1 == pytest.approx(figure.score, abs=0.011), figure


@pytest.mark.parametrize(
    ("table", "printed"),
    [
        ("efg_against_other_generators", {2.2, 9.8, 7.9}),
        # The thesis prints 4.5 for the multilingual mean, whose rounded scores give 4.55.
        ("esl_against_the_best_known", {5.9, -3.5, 2.1, -1.6, -5.3, 19.3, 1.4, 1.7, 5.3, 4.6}),
    ],
)
def test_the_figures_give_the_error_reductions_that_the_thesis_prints(table, printed):
    found = set()
    for row in published().tables[table].rows:
        if figure := published_figure(*row.key):
            baseline = published_figure(row.task, row.corpus, row.baseline, row.variant)
            found.add(round(error_reduction(figure.score, baseline.score), 1))
    assert found == printed


def test_a_figure_without_a_variant_holds_for_every_variant():
    assert published_figure("chunk", "conll2000", "kernel", "rich").score == 93.48
    assert published_figure("parse", "conllx_portuguese", "efg", "higher_order") is None
