"""Column options in every command, and advice that works in the command that gave it."""

import re
import shlex
from pathlib import Path

import pytest

from esl_lab import Model
from esl_lab.corpus.formats import render_corpus
from esl_lab.lab.analysis.examples import synthetic_trees

INPUTS = Path(__file__).parents[1] / "model" / "inputs"
QUICK = ["--no-track", "--features", "basic", "--set", "learner.epochs=1"]


def following_advice(esl, *arguments):
    """A command that fails, run again with the first option that its message names."""
    refused = esl(*arguments)
    assert refused.status == 1
    advice = re.search(r"--[a-z-]+ \S+?(?=\.?(\s|$))", refused.err.partition("error:")[2])[0]
    done = esl(*arguments, *shlex.split(advice))
    assert done.status == 0, done.err
    return done


@pytest.mark.slow
def test_every_command_takes_tags_that_stand_first(esl, write_spec):
    gold, predicted = INPUTS / "tag_first.txt", INPUTS / "tag_first.pred.txt"
    assert following_advice(esl, "evaluate", "chunk", gold, predicted).out.startswith("F1 88.89")
    assert "88.89" in following_advice(esl, "compare", gold, predicted, "--task", "chunk", "--gold", gold).out
    assert "predict chunk from word" in following_advice(esl, "data", "check", gold).out
    trained = following_advice(esl, "train", "chunk", gold, "-o", "m", *QUICK)
    assert "reads word (column 2); predicts chunk (column 1)" in trained.err
    assert following_advice(esl, "init", gold).out == "tag_first.yaml\n"
    spec = write_spec(
        corpus={"train": str(gold), "dev": str(predicted), "test": []}, basic_features={"word": 0}
    )
    assert following_advice(esl, "run", spec).err.count("reads word (column 2)") == 1


def test_commands_with_a_model_take_its_columns_in_another_order(esl, folder):
    esl("train", "chunk", "train.txt", "-o", "m", *QUICK)
    Path("swapped.txt").write_text(re.sub(r"(?m)^(\S+)\s(\S+)", r"\2 \1", Path("test.txt").read_text()))
    Path("out.txt").write_text(following_advice(esl, "predict", "m", "swapped.txt").out)
    Path("clean.txt").write_text(esl("predict", "m", "test.txt").out)
    assert Path("out.txt").read_text().split()[2::3] == Path("clean.txt").read_text().split()[2::3]
    assert following_advice(esl, "explain", "m", "swapped.txt").out == esl("explain", "m", "test.txt").out
    exported = following_advice(esl, "templates", "m", "--crfpp-data", "swapped.txt").out
    assert exported == esl("templates", "m", "--crfpp-data", "test.txt").out


def test_a_spec_is_advised_of_keys_that_it_has(esl, write_spec):
    Path("dev.txt").write_text(Path("dev.txt").read_text().replace("the", "thé"), encoding="latin-1")
    assert "efg" in following_advice(esl, "run", write_spec()).out


@pytest.mark.parametrize("test", ["train.txt", "copy.txt"])
def test_a_test_set_that_is_the_training_set_is_refused(esl, write_spec, test):
    Path("copy.txt").write_text(Path("train.txt").read_text().partition("\n\n")[2])
    assert "efg" in following_advice(esl, "run", write_spec(corpus={"test": test})).out
    assert "--allow overlap" in esl("init", "train.txt", "--test", test).err


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"basic_features": {"wrod": 0}}, "basic_features.wrod"),
        ({"without": "wrod"}, "no basic feature is called"),
        ({"target": 7}, "no column 7"),
        ({"numeric": "size"}, "not one of the input columns"),
        ({"lexicons": {"city": {"file": "absent.txt"}}}, "No such file"),
        ({"predicted": {"pos": {"without": "wrod"}}}, "no basic feature is called"),
        ({"systems": {"manual": {"features": {"templates": "t.txt"}}}}, "t.txt, line 2"),
        ({"systems": {"manual": {"features": {"templates": "absent.txt"}}}}, "No such file"),
    ],
)
def test_a_bad_setting_is_reported_once_before_any_run(esl, write_spec, tracked, keys, message):
    Path("t.txt").write_text("word[0]\nwrod[1]\n")
    spec = write_spec(seeds=[0, 1], **{"systems": {"efg": {}, "kernel": {}}} | keys)
    done = esl("run", spec)
    assert (done.status, done.err.count(message), tracked(spec)) == (1, 1, [])


def test_check_fails_on_a_file_with_nothing_to_learn(esl):
    assert "no answers to learn from" in esl("data", "check", INPUTS / "all_o.txt").err


def test_the_spec_for_a_treebank_makes_a_parser_of_plain_words(esl, folder, store):
    Path("trees.conllu").write_text(render_corpus(synthetic_trees(40)))
    assert esl("init", "trees.conllu").status == 0
    brief = ["seeds=0", "learner.epochs=1", "order=1", "report=false", "predicted.pos.features=basic"]
    command = ["run", "trees.yaml", "--system", "manual", *(f"--set={setting}" for setting in brief)]
    assert re.search("tagger's accuracy +UD UAS +UD LAS", esl(*command).out)
    (run,) = esl(*command, "--json").json
    Path("m").write_bytes(store.artifact(run["run_id"], "model/model.esl"))
    assert Model.load("m").settings.given_inputs == ["word"]
    assert 50 < run["pos_accuracy"] <= 100
