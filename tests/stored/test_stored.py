"""What version 0.1.0 stored keeps opening.

The files in `v1/` were made by that version itself, from made-up text. Never remake them.
"""

import json
import lzma
import re
import shutil
import tarfile
from pathlib import Path

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from esl_lab import Model, read_corpus
from esl_lab.lab import analysis
from esl_lab.lab.identity import behaviour
from esl_lab.lab.results import read_result
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs import version1
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.lab.studies.tuning import tune_spec

V1 = Path(__file__).with_name("v1")
# Each is called MODEL.INPUT, after the model that made it and the file that it read.
PREDICTIONS = sorted((V1 / "predictions").iterdir())
FIRST_CONFIDENCES = json.loads((V1 / "confidences.json").read_text())
RESULT = Path("results/stored.json")


@pytest.mark.parametrize("expected", PREDICTIONS, ids=lambda path: path.name)
def test_a_stored_model_predicts_as_it_did_even_if_saved_again(expected, tmp_path):
    name, _, input_name = expected.name.partition(".")
    corpus, path = read_corpus(V1 / "inputs" / input_name), tmp_path / "model.esl"
    path.write_bytes(lzma.decompress((V1 / "models" / f"{name}.esl.xz").read_bytes()))
    for _ in range(2):
        model = Model.load(path)
        assert model.predict(corpus).fingerprint == read_corpus(expected).fingerprint
        if first := FIRST_CONFIDENCES.get(name):
            found = model.confidences(corpus)[: len(first)]
            assert found == pytest.approx(first, rel=1e-3, abs=1e-2, nan_ok=True)
        model.save(path)


@pytest.fixture
def old_project(tmp_path, monkeypatch):
    """The working folder: a spec that was tuned, run and reported, with its MLflow store and its study."""
    with tarfile.open(V1 / "project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ESL_HOME")
    return tmp_path


@pytest.fixture
def same_behaviour(old_project, edit):
    """Gives the spec that version's defaults, as the changelog says.

    It skips a test of reuse once the chunker behaves otherwise than it did then.
    """
    edit("stored.yaml", "refit: true}", "refit: true, dropout: 0.15, pruning: null}")
    edit("stored.yaml", "min_count: 0}", "min_count: 0, max_rows: 300000}")
    edit("stored.yaml", "variant: short,", "variant: short, features: {max_templates: 60, max_rows: 300000},")
    for job in plan_jobs(load_spec("stored.yaml")):
        released = behaviour.behaviour_of("chunk", job.labels.settings, version1._release())
        if job.labels.identity.behaviour != released:
            pytest.skip("the runs of version 0.1.0 are no longer what training would give")


def scores_in_report():
    return pd.read_csv("reports/results.csv").query("spec == 'stored.yaml'").set_index("system")["score"]


def test_a_stored_result_gives_the_figures_that_it_gave(old_project, esl):
    def figures():
        """Each row's scores, interval and p-value."""
        rows = [line for line in Path("reports/specs/stored.md").read_text().splitlines() if line[:1] == "|"]
        return [re.findall(r"[-+]?\d+\.\d\d+", row) for row in rows[2:]]

    table, scores = figures(), scores_in_report()
    # A file of that version cannot be checked, and is shown as it is.
    Path("train.txt").unlink()
    assert esl("report").status == 0
    assert figures() == table and all(table)
    assert scores_in_report().equals(scores)


def test_a_stored_report_that_may_have_been_edited_is_kept_aside(old_project, esl):
    edited = Path("reports/README.md").read_text() + "My own remark.\n"
    Path("reports/README.md").write_text(edited)
    assert "The earlier report is kept in" in esl("report").err
    assert [path.read_text() for path in Path(".esl").glob("earlier-report-*/README.md")] == [edited]


def test_a_new_seed_is_pooled_with_the_stored_ones(same_behaviour, esl):
    before = analysis.comparison_table("stored").set_index("label")["runs"].to_dict()
    assert esl("run", "stored.yaml", "--system", "kernel", "--set", "seeds=[9]").status == 0
    after = analysis.comparison_table("stored").set_index("label")["runs"].to_dict()
    assert after == before | {"kernel": before["kernel"] + 1}


def test_stored_runs_open_with_their_curves_and_models(old_project, esl, monkeypatch):
    import mlflow

    stored = {(run.system, run.variant, run.seed): run for s in read_result(RESULT).systems for run in s.runs}
    runs = analysis.tracked_runs("stored")
    assert {(run.system, run.variant, run.seed): run.score for run in runs} == {
        key: run.score for key, run in stored.items()
    }
    assert len(analysis.comparison_table("stored")) == 5
    assert len(analysis.curve_table("stored")) == 2 * len(runs)

    (kernel,) = (run for run in runs if run.system == "kernel")
    test = read_corpus("test.txt")
    assert analysis.load_model(kernel.run_id).score(test) == kernel.test.score
    assert esl("compare", kernel.run_id, runs[0].run_id).status == 0
    against_gold = esl("compare", kernel.run_id, "test.txt", "--gold", "test.txt", "--json").json
    assert (against_gold["a"], against_gold["b"]) == (kernel.test.score, 100)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{old_project}/.esl/mlflow.db")
    logged = mlflow.pyfunc.load_model(f"runs:/{kernel.run_id}/model")
    assert logged.predict([[("the", "DT"), ("bal", "NN")]]) == [["B-NP", "I-NP"]]


def test_a_stored_study_opens(old_project):
    (journal,) = Path(".esl/studies").rglob("journal.log")
    study = optuna.load_study(study_name="efg", storage=JournalStorage(JournalFileBackend(str(journal))))
    trials = analysis.tracked_runs("stored", trials=True)
    assert [trial.score for trial in trials] == [trial.value for trial in study.trials]
    efg = load_spec("stored.yaml").systems[0]
    assert (efg.options.trials, efg.settings["learner"]["margin"]) == (3, study.best_params["learner.margin"])


def test_stored_runs_are_reused_and_are_what_training_gives(same_behaviour):
    stored = analysis.tracked_runs("stored")
    assert [run.run_id for run in run_spec("stored.yaml", quiet=True).records] == [
        run.run_id for run in stored
    ]
    assert [run.score for run in run_spec("stored.yaml", force=True).records] == [run.score for run in stored]


def test_a_stored_study_goes_on(same_behaviour, esl):
    stored = [trial.run_id for trial in analysis.tracked_runs("stored", trials=True)]
    (study,) = tune_spec("stored.yaml", trials=4, quiet=True)
    assert [trial.user_attrs["run_id"] for trial in study.trials[:3]] == stored
    assert len(analysis.tracked_runs("stored", trials=True)) == 4
    assert esl("tune", "stored.yaml").status == 0
    assert load_spec("stored.yaml").systems[0].options.trials == 4


def test_nothing_stored_is_reused_by_a_library_that_behaves_otherwise(old_project, esl, monkeypatch):
    monkeypatch.setitem(behaviour.REVISIONS, "chunk", -1)
    stored = {run.run_id for trials in (False, True) for run in analysis.tracked_runs("stored", trials)}
    (study,) = tune_spec("stored.yaml", trials=1, quiet=True)
    (run,) = run_spec(load_spec("stored.yaml").only(["kernel"]), quiet=True).records
    assert not stored & {study.trials[0].user_attrs["run_id"], run.run_id}


def test_a_stored_result_keeps_its_other_systems_while_their_data_is_the_same(old_project, esl):
    before = {system.key: system.score for system in read_result(RESULT).measured}
    esl("run", "stored.yaml", "--system", "kernel")
    assert {system.key for system in read_result(RESULT).measured} == set(before)
    assert read_result(RESULT).systems[0].score == before["efg", ""]

    shutil.copy("dev.txt", "train.txt")
    Path("dev.txt").write_text(Path("test.txt").read_text().replace("B-PP", "B-SBAR"))
    Path("test.txt").write_text((V1 / "inputs/chunks.txt").read_text())
    esl("run", "stored.yaml", "--system", "kernel")
    assert [system.system for system in read_result(RESULT).measured] == ["kernel"]


def test_a_result_file_is_written_from_stored_runs(same_behaviour, esl):
    before = [system.score for system in read_result(RESULT).measured]
    RESULT.unlink()
    assert esl("results", "stored.yaml").status == 0
    assert [system.score for system in read_result(RESULT).measured] == before
