import pandas as pd
import pytest

from esl_lab import Corpus, EslError
from esl_lab.lab import analysis
from esl_lab.lab.analysis.sentences import levels_of
from esl_lab.lab.figures.canvas import RED, canvas, log_axis


def tree(heads, labels):
    return Corpus.from_sentences(
        [list(zip(["She", "saw", "red", "cars"], heads, labels.split(), strict=True))],
        ["word", "head", "deprel"],
    )


def red_texts(picture):
    return [text.get_text() for text in picture.axes[0].texts if text.get_color() == RED]


def test_wrong_arcs_and_labels_are_red_on_both_sides():
    gold, predicted = tree("2042", "nsubj root amod obj"), tree("2022", "nsubj root amod iobj")
    assert red_texts(analysis.draw_dependencies(gold, predicted)) == ["amod", "obj", "amod", "iobj"]
    assert red_texts(analysis.draw_dependencies(gold)) == []
    with pytest.raises(EslError, match="out of range"):
        analysis.draw_dependencies(tree("2092", "a b c d"))


def test_an_arc_is_drawn_over_those_inside_it():
    assert levels_of([(0, 4), (0, 1), (1, 3), (1, 2), (4, 5)], 5) == [3, 1, 2, 1, 1]


def test_the_tree_starts_at_its_root_feature(efg):
    forest = analysis.forest_of(efg)
    root = forest.columns[forest.trees[1].columns[0]].label
    texts = analysis.draw_efg_tree(efg, 1).axes[0].texts
    assert min(texts, key=lambda text: (text.get_position()[0], -text.get_position()[1])).get_text() == root


def test_the_bars_of_an_explanation_add_up_to_its_lead(efg, dev):
    one = analysis.explain(efg, dev)[2]
    bars = analysis.plot_explanation(one, top=3).axes[0].patches
    assert (len(bars), sum(bar.get_width() for bar in bars)) == (4, pytest.approx(one.lead))


def test_a_curve_is_the_mean_of_its_runs():
    table = pd.DataFrame({"label": "_efg", "epoch": [1, 2, 1, 2], "dev_score": [80, 90, 82, 94]})
    (axes,) = analysis.plot_curves(table).axes
    assert axes.lines[0].get_xydata().tolist() == [[1, 81], [2, 92]]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["_efg"]


@pytest.mark.parametrize(
    ("gold", "predicted", "wrong"),
    [("B-NP I-NP B-VP", "B-NP B-ADVP B-VP", ["ADVP", "NP", "NP"]), ("(S* (T*T) *S)", "(S* * *S)", ["T"])],
)
def test_spans_on_one_side_only_are_red(gold, predicted, wrong):
    sides = [
        Corpus.from_sentences([list(zip("abc", tags.split(), strict=True))]) for tags in (gold, predicted)
    ]
    assert sorted(red_texts(analysis.draw_spans(*sides))) == wrong


def test_a_long_sentence_wraps_and_keeps_every_word_and_label():
    tokens = [(f"word{number}", "I-NP" if number % 7 else "B-NP") for number in range(70)]
    picture = analysis.draw_spans([tokens])
    texts = picture.axes[0].texts
    assert picture.get_figwidth() < 11
    assert [text.get_text() for text in texts] == [word for word, _ in tokens] + ["NP"] * 10
    places = [(-text.get_position()[1], text.get_position()[0]) for text in texts[:70]]
    assert places == sorted(places)
    assert all(0 < x < picture.get_figwidth() and 0 < -y < picture.get_figheight() for y, x in places)


@pytest.mark.parametrize("times", [(2.2, 4.1), (0.6, 0.9), (3, 700)])
def test_a_logarithmic_axis_has_ticks_however_narrow_it_is(times):
    _, axes = canvas(4, 3)
    axes.plot(times, [0, 1])
    log_axis(axes)
    low, high = axes.get_xlim()
    assert sum(low <= tick <= high for tick in axes.get_xticks()) >= 2
