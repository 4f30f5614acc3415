"""Tuned settings hold only as long as they are true, and tuning loses nothing of the user's."""

import shutil
from pathlib import Path

import pytest

from esl_lab.lab import analysis
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.lab.studies import tuning
from esl_lab.lab.studies.tuning import tune_spec

pytestmark = pytest.mark.slow

SPACE = {"learner.margin": {"low": 1, "high": 20}, "learner.dropout": {"low": 0, "high": 0.1}}


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    monkeypatch.setattr(tuning, "save_study_plots", lambda *_: [])


@pytest.fixture
def spec(write_spec, esl):
    """A spec whose own margin is far too large, tuned with three trials."""
    path = write_spec(tuned=True, systems={"basic": {}}, learner={"margin": 900}, tune={"space": SPACE})
    assert esl("tune", path, "--trials", 3).status == 0
    return path


def tuned_file(spec):
    return spec.with_suffix(".tuned.yaml")


def planned(spec):
    (job,) = plan_jobs(load_spec(spec))
    return job.labels.settings["learner"], job.labels.trials


@pytest.mark.parametrize("opened", [Path, tuned_file])
def test_a_value_that_the_user_changes_wins_over_the_tuned_one(spec, edit, esl, opened):
    tuned, trials = planned(opened(spec))
    assert (tuned["margin"] <= 20, trials) == (True, 3)
    edit(spec, "epochs: 3", "epochs: 4")
    assert planned(opened(spec)) == (tuned | {"epochs": 4}, 3)
    edit(spec, "margin: 900", "margin: 77")
    assert planned(opened(spec)) == (tuned | {"epochs": 4, "margin": 77}, 0)
    assert "has changed learner.margin since tuning" in esl("run", opened(spec)).err


def test_a_spec_that_extends_a_tuned_one_may_change_a_tuned_value(spec):
    Path("child.yaml").write_text(f"extends: {spec.name}\nlearner: {{dropout: 0.5}}")
    assert planned("child.yaml")[0] == planned(spec)[0] | {"dropout": 0.5}


def test_a_system_that_the_spec_has_dropped_does_not_come_back(spec, edit):
    edit(spec, "basic: {}", "kernel: {}")
    assert [system.name for system in load_spec(spec).systems] == ["kernel"]


def test_values_that_were_tuned_for_another_generator_are_not_used(spec, edit, esl):
    edit(spec, "basic: {}", "basic: {features: {kind: kernel}}")
    learner, trials = planned(spec)
    assert (learner["margin"], trials) == (900, 0)
    assert "was tuned as viterbi basic and is now viterbi kernel" in esl("run", spec).err


def test_trials_on_other_data_do_not_count(spec, edit, esl):
    edit("test.txt", "B-NP", "B-VP")
    assert planned(spec)[1] == 3
    edit("train.txt", "B-NP", "B-VP")
    assert planned(spec)[1] == 0
    assert "those trials no longer count" in esl("run", spec).err


def test_trials_do_not_count_once_the_file_that_won_says_something_else(write_spec, edit, esl):
    Path("poor.txt").write_text("word[1]\n")
    Path("good.txt").write_text("pos[-1] pos[0]\n")
    systems = {"manual": {"features": {"templates": "poor.txt"}}}
    spec = write_spec(tuned=True, systems=systems, tune={"space": {"features.templates": ["good.txt"]}})
    esl("tune", spec, "--trials", 2)
    edit("good.txt", "pos[-1]", "# A comment.\npos[-1]")
    assert planned(spec)[1] == 2
    edit("good.txt", "pos[-1]", "word[-1]")
    assert planned(spec)[1] == 0


def test_a_choice_that_gives_part_of_a_section_keeps_its_trials(write_spec, esl):
    search = {"space": {"learner": [{"margin": 5}]}}
    spec = write_spec(tuned=True, systems={"basic": {}}, learner={"margin": 900}, tune=search)
    esl("tune", spec, "--trials", 2)
    learner, trials = planned(spec)
    assert (learner["margin"], learner["epochs"], trials) == (5, 3, 2)


def test_fewer_trials_never_lower_the_count(spec, esl, shared_home):
    before = tuned_file(spec).read_text()
    esl("tune", spec, "--trials", 1)
    assert tuned_file(spec).read_text() == before
    # A fresh clone has the tuned spec, but not the study.
    shutil.rmtree(shared_home / "studies" / spec.stem)
    assert "that 3 trials chose" in esl("tune", spec, "--trials", 1).err
    assert tuned_file(spec).read_text() == before

    esl("tune", tuned_file(spec), "--trials", 2, "-o", "again.yaml")
    assert planned("again.yaml")[1] == 5


def test_tuning_again_keeps_what_the_user_added(spec, edit, esl):
    path, dropout = tuned_file(spec), planned(spec)[0]["dropout"]
    edit(path, "# Written", "# For the paper.\n# Written")
    edit(path, "systems:\n  basic:\n", "seeds: [7]\nsystems:\n  basic:  # The baseline.\n    note: Mine.\n")
    edit(path, f"dropout: {dropout}", "dropout: 0.25, patience: 9")
    path.write_text(path.read_text() + "  kernel: {dev_only: true}  # Added later.\n")
    assert "keeps your own learner.dropout" in esl("tune", spec, "--trials", 5).err
    for kept in ("# For the paper.", "seeds: [7]", "# The baseline.", "note: Mine.", "# Added later."):
        assert kept in path.read_text()
    basic, kernel = load_spec(spec).systems
    assert {"dropout": 0.25, "patience": 9}.items() <= basic.settings["learner"].items()
    assert (basic.options.trials, kernel.options.dev_only) == (5, True)


def test_a_comment_outlives_the_value_before_it(spec, edit, esl):
    path = tuned_file(spec)
    edit(
        path, "replacing: {learner.margin: 900}", "replacing: {learner.margin: 900}  # Too large.\n# Ask why."
    )
    edit(spec, ", margin: 900", "")
    assert esl("tune", spec, "--trials", 3).status == 0
    assert "replacing" not in path.read_text()
    assert path.read_text().count("# Too large.") == path.read_text().count("# Ask why.") == 1


def test_a_value_that_the_user_gave_an_untuned_system_stays(spec, edit, esl):
    edit(spec, "basic: {}", "basic: {}\n  kernel: {}")
    edit(tuned_file(spec), "systems:\n", "systems:\n  kernel: {learner: {margin: 333}}\n")
    assert "keeps your own learner.margin" in esl("tune", spec, "--system", "kernel", "--trials", 1).err
    assert load_spec(spec).systems[1].settings["learner"]["margin"] == 333


@pytest.mark.parametrize(("folds_when_tuned", "heading"), [(None, ""), (5, "-DOCSTART- -X- O\n\n")])
def test_tuning_data_is_withheld_from_other_folds_and_from_part_of_a_document(
    write_spec, esl, edit, folds_when_tuned, heading
):
    def sentences(corpus):
        return set(map(tuple, corpus.sentences("1")))

    Path("train.txt").write_text(heading + Path("train.txt").read_text() + Path("dev.txt").read_text())
    corpus = {"dev": [], "test": []}
    spec = write_spec(tuned=True, folds=folds_when_tuned, corpus=corpus, systems={"basic": {}})
    tuning_data = sentences(plan_jobs(load_spec(spec))[0].data.dev)
    esl("tune", spec, "--trials", 1)
    jobs = plan_jobs(load_spec(spec, ["folds=3"]))
    assert len(jobs) == 3
    assert not any(tuning_data & sentences(job.data.test) for job in jobs)


def test_the_tuned_settings_of_another_spec_are_not_replaced(spec, write_spec, esl):
    assert "of another spec" in esl("tune", write_spec(), "-o", tuned_file(spec)).err


@pytest.mark.parametrize(("n_folds", "n_scored"), [(3, 3), (10, 9)])
def test_no_fold_is_scored_on_the_data_that_chose_the_settings(write_spec, esl, n_folds, n_scored):
    def sentences(corpus):
        return set(map(tuple, corpus.sentences("1")))

    spec = write_spec(tuned=True, folds=n_folds, systems={"basic": {}, "kernel": {"tune": {"trials": 0}}})
    untuned = plan_jobs(load_spec(spec))
    tuning_data = sentences(untuned[0].data.dev)
    assert tuning_data & sentences(untuned[n_folds - 1].data.test)
    esl("tune", spec, "--trials", 1)
    jobs = plan_jobs(load_spec(spec).only(["kernel"]))
    assert len(jobs) == n_scored
    assert not any(tuning_data & sentences(job.data.test) for job in jobs)
    assert [run["score"] > 0 for run in esl("run", spec, "--json", "--system", "basic").json] == [
        True
    ] * n_scored


def test_a_study_survives_a_comment_and_a_move_but_not_an_edited_choice(
    write_spec, folder, edit, tmp_path_factory
):
    Path("a.txt").write_text("word[0]\n")
    Path("b.txt").write_text("word[0] pos[0]\npos[-1] pos[0]\n")
    own = {"features": {"templates": "a.txt"}, "tune": {"space": {"features.templates": ["a.txt", "b.txt"]}}}
    spec = write_spec(systems={"manual": own})
    (first,) = tune_spec(spec, trials=2, quiet=True)

    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "project")
    edit(moved / "a.txt", "word", "# A comment.\nword")
    (second,) = tune_spec(moved / spec.name, trials=2, quiet=True)
    assert second.folder == first.folder
    assert second.trials[1].user_attrs["settings"] == {"features.templates": str(moved / "b.txt")}
    edit("b.txt", "pos[-1]", "pos[1]")
    assert tune_spec(spec, trials=1, quiet=True)[0].folder != first.folder


def test_the_trials_of_a_spec_are_those_of_its_latest_study(write_spec, edit):
    def run_ids(study):
        return [trial.user_attrs["run_id"] for trial in study.trials]

    def listed(**options):
        return [run.run_id for run in analysis.tracked_runs(spec.stem, trials=True, **options)]

    spec = write_spec(systems={"basic": {}})
    (first,) = tune_spec(spec, trials=2, quiet=True)
    for old, new in [("epochs: 3", "epochs: 2"), ("basic: {}", "kernel: {}")]:
        edit(spec, old, new)
        (other,) = tune_spec(spec, trials=2, quiet=True)
        assert listed() == run_ids(other)
        edit(spec, new, old)
    tune_spec(spec, trials=2, quiet=True)
    assert listed() == run_ids(first)
    assert len(listed(every_study=True)) == 6
