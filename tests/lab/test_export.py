from pathlib import Path

import pytest

from esl_lab import Model, read_corpus
from esl_lab.lab.export import export_model
from esl_lab.lab.specs import load_spec


def test_the_file_is_the_tuned_model_that_the_table_reports(write_spec, esl, tracked):
    spec = write_spec(seeds=[3, 4], tune={"space": {"learner.margin": [7]}}, learner={"margin": 7000})
    (study,) = esl("tune", spec, "--trials", 2, "--json").json
    assert study["best_settings"] == {"learner.margin": 7}
    tuned = spec.with_suffix(".tuned.yaml")
    assert f"not tuned. For the tuned ones, give {tuned}" in esl("export", spec, "-o", "model.esl").err

    run = esl("run", tuned, "--json").json[0]
    done = esl("export", tuned, "-o", "model.esl")
    assert "chosen in 2 trials" in done.err
    assert run["run_id"] in done.err
    assert len(tracked(tuned)) == 2
    model = Model.load("model.esl")
    assert (model.settings.learner.margin, model.settings.seed) == (7, 3)
    assert model.score(read_corpus("test.txt")) == run["score"]


def test_a_model_that_no_run_kept_is_trained_once_with_its_refit_and_is_not_tested(write_spec, tracked):
    spec = write_spec(keep_model=False, learner={"refit": True}, systems={"efg": {}, "basic": {}})
    first, again = (export_model(spec, name, "basic", quiet=True) for name in ("a.esl", "b.esl"))
    assert (first.system, first.n_train, first.test, first.run_id) == ("basic", 210, None, again.run_id)
    assert export_model(spec, "b.esl", "basic", force=True, quiet=True).run_id != first.run_id
    assert Path("a.esl").read_bytes() == Path("b.esl").read_bytes()
    assert len(tracked(spec)) == 2


def test_cross_validation_gives_a_model_of_the_whole_corpus(write_spec):
    record = export_model(load_spec(write_spec(folds=3, only_folds=[2])), "model.esl", quiet=True)
    assert (record.fold, record.n_train) == (None, 150)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Choose one of these with --system: a, b, swept"),
        (["--system", "efg"], "--system: a, b"),
        (["--system", "c"], "has no system 'c'"),
        (["--system", "paper"], "does not train paper"),
        (["--system", "swept"], "has a grid or an ablation"),
        (["--system", "a"], "train.txt exists, and is not a model"),
    ],
)
def test_what_names_no_single_model_is_refused_before_training(write_spec, esl, tracked, options, message):
    systems = {name: {"system": "efg", "variant": name} for name in "ab"}
    spec = write_spec(systems=systems | {"swept": {"ablate": ["pos"]}, "paper": {"cited": 90}})
    before = Path("train.txt").read_bytes()
    assert message in esl("export", spec, "-o", "train.txt", *options).err
    assert Path("train.txt").read_bytes() == before
    assert not tracked(spec)
