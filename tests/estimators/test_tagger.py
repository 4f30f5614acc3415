import pickle
from itertools import product

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from esl_lab import EslError
from esl_lab.errors import EslWarning
from esl_lab.estimators import SequenceTagger
from esl_lab.estimators.token_features import POOL, ColumnLayout, TokenFeatures
from esl_lab.tasks.tagging.sets import SEPARATOR


def sentences(write, seed=0, n_words=6, size=60):
    """A word's label is its number modulo 3. `write` gives a word's features."""
    words = np.random.default_rng(seed).integers(n_words, size=(size, 4)).tolist()
    return [list(map(write, row)) for row in words], [["ABC"[word % 3] for word in row] for row in words]


def plain(word):
    return {"word": f"w{word}"}


def test_the_manuals_script(manual):
    crf, X = manual["crf"], manual["X"]
    assert crf.classes_ == crf.predict_single(X[0]) == ["DT", "NN"]
    assert crf.state_features_["word:cat", "NN"] > 0 > crf.state_features_["title", "NN"]
    assert crf.transition_features_["DT", "NN"] > crf.transition_features_["NN", "DT"]
    assert "word:The" in crf.attributes_ and crf.size_ > 0


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"kind": "perceptron", "epochs": 10}),
        (
            {"c1": 0.5, "c2": 0.25, "max_iterations": 100},
            {"kind": "crf", "l1": 0.5, "l2": 0.25, "epochs": 10},
        ),
        ({"algorithm": "l2sgd", "max_iterations": 3, "calibration_eta": 0.1}, {"kind": "crf", "epochs": 3}),
        ({"algorithm": "pa", "c": 2, "averaging": False}, {"kind": "mira", "max_step": 2, "average": False}),
        ({"algorithm": "arow", "variance": 1}, {"kind": "mira"}),
    ],
)
def test_each_algorithm_learns_and_gives_marginals(given, expected):
    tagger = SequenceTagger(**given).fit(*sentences(plain))
    assert expected.items() <= tagger.model_.settings.learner.model_dump().items()
    X, y = sentences(plain, seed=1)
    assert tagger.predict(X) == y
    first, empty = tagger.predict_marginals([X[0], []])
    assert [max(token, key=token.get) for token in first] == y[0] and empty == []
    assert [sum(token.values()) for token in first] == pytest.approx([1] * 4)


@pytest.mark.parametrize(
    ("given", "message"),
    [({"algorithm": "lbgfs"}, "Did you mean 'lbfgs'"), ({"algorithm": "ap", "c2": 1}, "not for ap")],
)
def test_parameters_that_cannot_be_met_are_refused(given, message):
    with pytest.raises(EslError, match=message):
        SequenceTagger(**given).fit(*sentences(plain))


def test_the_listed_weights_give_the_marginals_by_enumeration():
    def write(word):
        return {f"word=w{word}": 1.0, f"part={word % 2}": 1.0, f"part=p{word % 4}": 1.0}

    X, y = sentences(write)
    y = [[{"A": 2, "B": 10, "C": 100}[label] for label in labels] for labels in y]
    tagger = SequenceTagger(features="basic", algorithm="lbfgs", epochs=1).fit(X, y)
    states, transitions = tagger.state_features_, tagger.transition_features_
    task = tagger.model_.task
    start, end = (
        dict(zip(map(int, task.tags), side, strict=False))
        for side in (task.pair_scores()[-1], task.pair_scores()[:, -1])
    )
    odds = {}
    for a, b in product(tagger.classes_, repeat=2):
        score = sum(
            states.get((name, label), 0) for token, label in ((X[0][0], a), (X[0][1], b)) for name in token
        )
        odds[a, b] = np.exp((start[a] + score + transitions[a, b] + end[b]) / tagger.model_.temperature)
    expected = {a: sum(odds[a, b] for b in tagger.classes_) / sum(odds.values()) for a in tagger.classes_}
    assert tagger.predict_marginals_single(X[0][:2])[0] == pytest.approx(expected, abs=1e-4)


def test_development_data_is_scored_and_may_have_new_labels(capsys):
    X_dev, y_dev = sentences(plain, seed=1, size=5)
    y_dev[0][0] = "D"
    tagger = SequenceTagger(algorithm="lbfgs", verbose=True).fit(*sentences(plain), X_dev=X_dev, y_dev=y_dev)
    assert "development accuracy 95.00" in capsys.readouterr().out
    assert tagger.classes_ == ["A", "B", "C"]


def test_a_grid_search():
    X, y = sentences(plain)
    search = GridSearchCV(SequenceTagger(all_possible_transitions=True), {"c1": [0, 1e6]}, cv=2).fit(X, y)
    assert (search.best_params_, search.best_score_) == ({"c1": 0}, 1)


@pytest.mark.parametrize("features", ["basic", "efg", "kernel"])
@pytest.mark.parametrize("name", ["word={}", "word_{}"])
def test_thousands_of_names_make_one_basic_feature(features, name):
    X, y = sentences(lambda word: {name.format(word): 1.0, "bias": 1.0}, n_words=1500, size=1500)
    tagger = pickle.loads(pickle.dumps(SequenceTagger(features=features, algorithm="lbfgs").fit(X, y)))
    assert len(tagger.layout_.columns) == 2 and tagger.score(X, y) > 0.97
    assert tagger.state_features_[name.format(3), "A"] > 0
    assert tagger.predict([[{name.format("new"): 1.0}, {}], []])[0][0] in "ABC"


def test_the_members_of_a_set_are_learned_one_by_one():
    X, y = sentences(lambda word: [f"part=class{word % 3}", f"part=word{word}"])
    tagger = SequenceTagger().fit(X, y)
    assert tagger.predict_single([["part=new", "part=class1"], ["part=class2", "part=class2"]]) == ["B", "C"]


def test_every_way_to_write_a_feature_gives_the_same_column():
    ways = [{"word": "a=b"}, {"word=a=b": 1}, {"word=a=b": True, "word=c": 0.0}, ["word=a=b"]]
    features = TokenFeatures.read([[*ways, {}, {"word": None}, {"word": float("nan")}]])
    assert ColumnLayout.learn(features).corpus(features)["word"].strings() == ["a=b"] * 4 + [""] * 3


def test_rare_names_are_pooled_and_their_weights_are_not_lost_in_silence():
    features = TokenFeatures.read([[{f"a{n}": 0.5, f"b{n}": "x", "size": n} for n in range(200)]])
    with pytest.warns(EslWarning, match=r"'a0'.*0\.5 counts as 1"):
        layout = ColumnLayout.learn(features)
    assert (layout.columns, layout.binned) == (["size", POOL], ["size"])
    assert layout.corpus(features)[POOL].strings()[7].split(SEPARATOR) == ["a7", "b7:x"]


def test_tokens_may_be_nested_dicts_or_lists_of_strings():
    nested = [
        [{"w": {"lower": "a"}, "BOS": True}, {"w": {"lower": "b"}, "tags": ["x", "y"]}],
        [{"w": {"lower": "b"}}],
    ] * 5
    listed = [[["w=a", "BOS"], ["w=b", "x"]], [["w=b"]]] * 5
    for X in (nested, listed):
        tagger = SequenceTagger().fit(X, [[1, 2], [3]] * 5)
        assert tagger.predict([*X[:2], []]) == [[1, 2], [3], []]
    assert tagger.predict([]) == []
    with pytest.raises(EslError, match="a label for each token"):
        SequenceTagger().fit(listed, [[1], [2, 3]] * 5)
    with pytest.raises(EslError, match="a dict or a list of features, not 'cat'"):
        SequenceTagger().fit([["cat", "sat"]], [[1, 2]])


def test_a_tagger_that_was_pickled_by_the_first_release_still_predicts():
    X, y = sentences(plain)
    state = SequenceTagger(margin=5).fit(X, y).__getstate__()
    kept = "features epochs margin max_length max_templates damping degree settings random_state model_"
    old = {key: state[key] for key in [*kept.split(), "_sklearn_version"] if key in state}
    tagger = SequenceTagger.__new__(SequenceTagger)
    tagger.__setstate__(old | {"columns_": ["word"], "classes_": np.array(["A", "B", "C"])})
    assert (tagger.predict(X), repr(tagger)) == (y, "SequenceTagger(margin=5)")
