import json
from pathlib import Path

import pytest

from esl_lab.errors import EslError
from esl_lab.lab.results import are_matched, read_result, unmatched_settings
from esl_lab.lab.results.freshness import current_results
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.outside import Citation
from esl_lab.model import resolve_settings

TINY, RESULT = "experiments/tiny.yaml", Path("results/tiny.json")


def system(features, tuned=(), n_train=100, task="chunk", **given):
    settings = resolve_settings(task, {"features": features, **given}).model_dump(mode="json")
    run = RunRecord("spec", task, "corpus", "name", settings=settings, n_train=n_train)
    return SystemResult("name", runs=[run], tuned=list(tuned))


@pytest.mark.parametrize("task", ["pos", "chunk", "clause", "parse", "coref", "quote"])
@pytest.mark.parametrize("baseline", ["manual", "kernel", "basic"])
def test_generators_with_their_own_defaults_are_matched(task, baseline):
    assert are_matched(system({"kind": "efg", "trees": 1}, task=task), system(baseline, task=task, seed=3))


def test_another_learner_brings_defaults_of_its_own_for_each_generator():
    assert are_matched(system("efg", learner={"kind": "crf"}), system("kernel", learner={"kind": "crf"}))


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ({"without": ["pos"]}, "without"),
        ({"sharing": 0}, "sharing"),
        ({"scheme": "iob2"}, "scheme"),
        ({"learner": {"dropout": 0}}, "learner.dropout"),
        ({"learner": {"kind": "mira"}}, "learner.kind"),
        ({"learner": {"pruning": {"keep": 0.1}}}, "learner.pruning.keep"),
        ({"method": "greedy"}, "method"),
        ({"preset": "entities"}, "preset"),
        ({"vectors": "glove.txt"}, "vectors.file"),
        ({"basic_features": {"word": 0}}, "basic_features.word"),
        ({"n_train": 50}, "train_sentences"),
    ],
)
def test_any_other_difference_is_named_from_either_side(given, key):
    efg, kernel = system("efg", **given), system("kernel")
    assert unmatched_settings(efg, kernel)[key] == unmatched_settings(kernel, efg)[key][::-1]


def test_a_refit_is_named_once():
    refitted = system("efg", n_train=110, learner={"refit": True})
    assert unmatched_settings(refitted, system("kernel")) == {"learner.refit": (True, False)}


def test_a_setting_that_is_tuned_for_one_side_must_not_be_denied_to_the_other():
    kernel = system("kernel", ["learner.dropout"], learner={"dropout": 0.2})
    assert are_matched(system("efg", ["learner.dropout"], learner={"dropout": 0}), kernel)
    assert unmatched_settings(system("efg", learner={"dropout": 0}), kernel) == {"learner.dropout": (0, 0.2)}


def test_what_was_not_trained_here_is_matched_with_nothing():
    tool = RunRecord("spec", "chunk", "corpus", "tool", settings={"predictions": "out.txt", "pretrained": ""})
    assert list(unmatched_settings(system("efg"), SystemResult("tool", runs=[tool]))) == ["predictions"]
    assert list(unmatched_settings(SystemResult("paper", cited=Citation(score=90)), system("efg"))) == [
        "cited"
    ]
    with pytest.raises(EslError, match="absent has no runs"):
        are_matched(system("efg"), SystemResult("absent"))


def test_a_result_file_says_what_was_tuned_and_not_what_a_study_held_fixed(project, esl, edit):
    edit(TINY, "{without: [pos]}", "{}\ntuned: true\ntune: {trials: 1, space: {learner.margin: [3, 4]}}")
    edit(TINY, "{epochs: 2}", "{epochs: 2, margin: 3}")
    edit(TINY, "efg: {", "efg: {learner: {margin: 4}, ")
    assert esl("tune", TINY, "--set", "systems.basic.sharing=0.1").status == 0
    esl("run", TINY)
    assert unmatched_settings(*read_result(RESULT).systems) == {"sharing": (0.5, 0.1)}

    stored = json.loads(RESULT.read_text())
    assert [entry.pop("tuned") for entry in stored["systems"]] == [["learner.margin"]] * 2
    RESULT.write_text(json.dumps(stored))
    assert list(unmatched_settings(*current_results(project)[0].systems)) == ["sharing"]
