"""The analysis tables pool runs if, and only if, they differ in nothing but their seed or fold."""

from dataclasses import replace
from pathlib import Path

import pytest

from esl_lab.lab import analysis
from esl_lab.lab.runner import run_spec
from esl_lab.lab.specs import load_spec
from esl_lab.lab.studies import tuning
from esl_lab.lab.training import train_file
from tests.lab.results.test_freshness import relabel_test_file


def rows(runs):
    return analysis.comparison_table(runs)[["label", "runs"]].values.tolist()


def records_of(spec, *overrides):
    return run_spec(load_spec(spec, overrides), quiet=True).records


def test_runs_with_other_settings_or_data_are_not_taken_for_seeds(write_spec, esl):
    spec = write_spec(seeds=[0, 1], systems={"basic": {}})
    first = run_spec(spec, quiet=True).records
    run_spec(spec, force=True, quiet=True)
    assert analysis.comparison_table(spec.stem)[["label", "runs"]].values.tolist() == [["basic", 2]]

    run_spec(load_spec(spec, ["learner.epochs=1"]), quiet=True)
    relabel_test_file()
    last = run_spec(spec, quiet=True).records
    table = analysis.comparison_table(spec.stem)
    assert table[["label", "runs", "against"]].values.tolist() == [
        ["basic (epochs=3, test=1)", 2, ""],
        ["basic (epochs=1, test=1)", 2, "basic (epochs=3, test=1)"],
        ["basic (epochs=3, test=2)", 2, ""],
    ]
    assert table["score"][0] == pytest.approx((first[0].score + first[1].score) / 2)
    assert analysis.curve_table(spec.stem)["label"].nunique() == 3
    assert "different test data" in esl("compare", first[0].run_id, last[0].run_id).err


def test_folds_are_not_taken_for_other_data(write_spec):
    records = run_spec(write_spec(folds=3, systems={"basic": {}}), quiet=True).records
    assert analysis.comparison_table(records)[["label", "runs"]].values.tolist() == [["basic", 3]]


def test_one_cross_validation_is_neither_cut_in_two_nor_mixed_with_another(write_spec, edit):
    spec = write_spec(folds=2, systems={"basic": {}}, keep_model=False)
    records = records_of(spec) + records_of(spec, "folds=3")
    # This is test data to the first fold, and training data to the others.
    edit("train.txt", "B-NP", "B-VP")
    records += records_of(spec, "folds=3")
    assert rows(records) == [["basic (data=1)", 2], ["basic (data=2)", 3], ["basic (data=3)", 3]]


def test_tuning_does_not_cut_a_cross_validation_in_two(write_spec, esl, monkeypatch):
    monkeypatch.setattr(tuning, "save_study_plots", lambda *_: [])
    search = {"space": {"learner.margin": [5]}}
    spec = write_spec(folds=3, tuned=True, systems={"basic": {}}, learner={"margin": 900}, tune=search)
    before = records_of(spec)
    esl("tune", spec, "--trials", 2)
    assert rows(before + records_of(spec)) == [["basic (margin=900.0)", 3], ["basic (margin=5.0)", 3]]


def test_a_comment_among_the_templates_does_not_part_two_seeds(write_spec, edit):
    Path("mine.txt").write_text("word[0]\n")
    spec = write_spec(systems={"manual": {"features": {"templates": "mine.txt"}}})
    records = records_of(spec)
    edit("mine.txt", "word", "# A comment.\nword")
    assert rows(records + records_of(spec, "seeds=[1]")) == [["manual", 2]]


def test_runs_of_version_1_with_other_inputs_are_told_apart(write_spec):
    (run,) = records_of(write_spec(systems={"basic": {}}))
    other = replace(run, seed=1, settings=run.settings | {"inputs": ["word"]})
    assert [n for _, n in rows(replace(one, identity=None) for one in (run, other))] == [1, 1]


def test_a_continued_model_is_no_seed_of_a_fresh_one_and_an_unscored_one_has_no_row(folder):
    def train(seed, **files):
        settings = {"features": {"kind": "basic"}, "learner": {"epochs": 1, "refit": False}, "seed": seed}
        return train_file("chunk", Path("train.txt"), Path("model.esl"), settings, **files)

    dev = Path("dev.txt")
    records = [train(0), train(1, dev=dev), train(2, dev=dev), train(3, dev=dev, start=Path("model.esl"))]
    fresh, continued = rows(records)
    assert (fresh[1], continued[1]) == (2, 1)
    assert "from model.esl" in continued[0]
