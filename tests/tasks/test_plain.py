"""Tasks in plain Python: what their features may be, and what happens when their code is wrong."""

from types import SimpleNamespace

import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model, plugins
from esl_lab.lab.analysis import confusions, explain, worst_sentences
from esl_lab.learners.mira import Mira
from esl_lab.metrics.evaluation import Evaluation, metric_named


class Largest(plugins.PlainTask):
    """It marks the largest number of each sentence."""

    name = "largest"

    def candidates(self, sentence):
        return [{"size": float(token["word"])} for token in sentence]

    def gold(self, sentence, answers):
        return [at for at, answer in enumerate(answers) if answer == "yes"]

    def decode(self, sentence, scores):
        return [max(scores, key=scores.get)]

    def write(self, sentence, parts):
        return ["yes" if at in parts else "no" for at in range(len(sentence))]


def numbers(n_sentences, seed):
    random, sentences = np.random.default_rng(seed), []
    for _ in range(n_sentences):
        rows = [(f"{random.random():.3f}", "no"), (f"{random.random():.3f}", "no")]
        rows.insert(random.integers(3), (f"{2 + random.random():.3f}", "yes"))
        sentences.append(rows)
    return Corpus.from_sentences(sentences)


TRAIN, DEV = numbers(40, 0), numbers(10, 1)


@pytest.fixture
def fit(monkeypatch):
    """`fit(decode=...)` trains the task with some of its members replaced."""
    monkeypatch.setattr(plugins, "TASKS", {})

    def fitted(settings=None, **members):
        plugins.task(type("Changed", (Largest,), members))
        return Model("largest", **settings or {}).fit(TRAIN)

    return fitted


def describing(features):
    return lambda self, sentence: [features(float(token["word"])) for token in sentence]


@pytest.mark.parametrize(
    "features",
    [
        lambda size: {"size": size},
        lambda size: {"size": np.float32(size) if size > 0.5 else None, "bias": 1.0},
        lambda size: {"large": True} if size > 2 else {"small": (1, "a")},
        lambda size: {"digits": [int(size), "any"], "letters": {"a", "b"}},
    ],
)
@pytest.mark.parametrize("kind", ["efg", "manual", "kernel"])
def test_numbers_sets_and_differing_keys_are_learned_and_stored(fit, features, kind, tmp_path):
    fit({"features": kind}, candidates=describing(features)).save(tmp_path / "m")
    assert Model.load(tmp_path / "m").score(DEV) == 100


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"decode": lambda *_: [3]}, r"sentence 1, token 1: .* the part 3, which is not among"),
        ({"decode": lambda *_: [-1]}, "the part -1, which is not among"),
        ({"decode": lambda *_: None}, "returned None, and must return a list of parts"),
        ({"decode": lambda *_: [[0]]}, "must return a list of parts"),
        ({"decode": lambda *_: np.array([True, False, False])}, "returned True or False"),
        ({"decode": lambda *_: 1 / 0}, r"raised ZeroDivisionError in .*test_plain.py, line \d+"),
        ({"gold": lambda *_: [7]}, "the part 7, .*may_miss_gold"),
        ({"gold": lambda *_: []}, "no answers to learn from"),
        ({"write": lambda *_: ["yes"]}, "an answer for each of the 3 tokens"),
        ({"write": lambda *_: ["a b", "c", "d"]}, "a string without spaces"),
        ({"candidates": lambda *_: []}, "finds no candidates"),
        ({"candidates": lambda *_: None}, "must return a dictionary"),
        ({"candidates": lambda *_: ["a", "b", "c"]}, "'a', which is no dictionary"),
        ({"candidates": lambda _, sentence: [{"a": sentence[0]["answer"]}]}, "a token has no 'answer'"),
        ({"candidates": describing(lambda size: {"a": {"b": 1}})}, "'a' has the value {'b': 1}"),
        ({"candidates": describing(lambda size: {"a": [[1]]})}, r"'a' has the value \[1\]"),
        ({"candidates": describing(lambda size: {"a": size if size > 1 else "x"})}, "a number or None"),
        ({"candidates": describing(lambda size: {"a b": 1})}, "'a b' cannot name a basic feature"),
        ({"metric": "recall"}, "unknown metric 'recall'"),
        ({"metric": "CoNLL"}, "no `count` method"),
        ({"inputs": ("word", "side")}, "no column 'side'"),
        ({"name": None}, "needs a name"),
        ({"write": plugins.PlainTask.write}, "lacks these methods: write"),
    ],
)
def test_a_fault_in_a_task_is_named(fit, members, message):
    with pytest.raises(EslError, match=message):
        fit(**members)


def test_pruned_gold_parts_count_as_missed(fit):
    def all_but_the_first(self, sentence):
        return {at: {"size": float(token["word"])} for at, token in enumerate(sentence) if at}

    model = fit(candidates=all_but_the_first, may_miss_gold=True)
    n_reachable = sum(answers[0] == "no" for answers in DEV.sentences("2"))
    assert 0 < n_reachable < 10 and model.evaluate(DEV).details["recall"] == 10 * n_reachable
    assert model.tag([["2.5"], [], ["0.1", "2.5"]]) == [["no"], [], ["no", "yes"]]
    assert worst_sentences(model, DEV)["score"][0] == 0
    assert confusions(model, DEV)["count"].sum() == 2 * (10 - n_reachable)


def test_an_explanation_accounts_for_the_lead_over_the_best_rival(fit):
    model = fit(templates=["size"], settings={"features": "manual"})
    first, second = explain(model, [["2.5", "0.5"]])
    assert (first.chosen, first.rival, second.chosen, second.rival) == ("yes", "no", "no", "yes")
    assert first.lead == second.lead > 0
    assert set(first.features["place"]) == {"of 0", "of 1"}


def test_a_model_refuses_a_task_whose_features_have_changed(fit, tmp_path):
    fit().save(tmp_path / "m")
    fit(candidates=describing(lambda size: {"negated": -size}))
    with pytest.raises(EslError, match="has changed since the model was trained"):
        Model.load(tmp_path / "m")


def test_learners_say_what_a_task_lacks(fit):
    with pytest.raises(EslError, match="crf needs marginals"):
        fit({"learner": {"kind": "crf"}})
    with pytest.raises(EslError, match="mira needs a loss: add loss and weigh"):
        Mira().fit(SimpleNamespace(problem=object()), None)


def test_a_metric_scores_nothing_as_0_and_cannot_replace_a_built_in_one(monkeypatch):
    monkeypatch.setattr(plugins, "METRICS", dict(plugins.METRICS))

    @plugins.metric
    class Share(plugins.Metric):
        name = "share"

        def score(self, totals):
            return 100 * totals[0] / totals[1]

    assert Evaluation("share", np.array([[1, 3], [0, 1]])).score == 25
    assert metric_named("share").scores(np.array([[[1, 2], [0, 0]]])).tolist() == [[50, 0]]
    with pytest.raises(EslError, match="'F1' is built in"):
        plugins.metric(type("Mine", (Share,), {"name": "F1"}))
