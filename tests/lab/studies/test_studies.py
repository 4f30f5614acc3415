from pathlib import Path

import optuna
import psutil
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState, create_trial

from esl_lab import EslError
from esl_lab.lab.specs import load_spec
from esl_lab.lab.specs.sections import Tuning
from esl_lab.lab.studies import tuning
from esl_lab.lab.studies.search import propose, thresholds
from esl_lab.lab.studies.space import space_of
from esl_lab.lab.studies.tuning import tune_spec

MARGIN = {"learner.margin": {"low": 1, "high": 1000, "log": True}}
STUDY = {"learner": {"epochs": 6}, "tune": {"trials": 10, "space": MARGIN, "warmup_epochs": 1}}


@pytest.fixture
def without_plots(monkeypatch):
    monkeypatch.setattr(tuning, "save_study_plots", lambda *_: [])


def outcomes(trials):
    return [(t.number, t.params, t.state, t.value, t.intermediate_values) for t in trials]


def test_tune_writes_a_spec_that_gives_the_best_score(esl, write_spec, store, tracked):
    Path("test.txt").unlink()
    space = MARGIN | {"features.max_length": {"low": 2, "high": 3}, "basic_features.pos": [0, "-2..2"]}
    spec = write_spec(
        tune={"space": space}, learner={"refit": True}, systems={"efg": {}, "other": {"extends": "efg"}}
    )
    (study,) = esl("tune", spec, "--trials", 6, "--system", "efg", "--set", "scheme=iob2", "--json").json

    parent, *trials = tracked(spec)
    assert [run.data.tags["mlflow.parentRunId"] for run in trials] == [parent.info.run_id] * 6
    assert {run.info.status for run in (parent, *trials)} == {"FINISHED"}
    assert all("by_epoch/dev_score" in run.data.metrics for run in trials)
    (winner,) = [run for run in trials if "winner" in run.data.tags]
    assert winner.data.metrics["dev_score"] == study["best_score"]
    assert parent.data.tags["winner"] == f"trial {study['best_trial']}"
    assert float(winner.data.params["learner.margin"]) == study["best_settings"]["learner.margin"]
    assert not any("refit" in key or "test" in key for run in trials for key in run.data.metrics)
    assert not any(item.path == "model" for item in store.client.list_artifacts(trials[0].info.run_id))
    for name in ("history.png", "importances.png", "slices.png"):
        assert store.artifact(parent.info.run_id, name) == Path(study["folder"], name).read_bytes()

    before = esl("run", spec, "--dev-only", "--json", "--set", "scheme=iob2").json
    tuned = spec.with_suffix(".tuned.yaml")
    after = esl("run", tuned, "--dev-only", "--json", "--system", "efg").json
    assert before[0]["score"] == study["start_score"] < study["best_score"] == after[0]["score"]
    assert [system.options.trials for system in load_spec(tuned).systems] == [6, 0]
    assert load_spec(tuned).systems[1].settings == load_spec(spec).systems[1].settings


def test_tuning_one_system_keeps_the_others_and_no_file_of_the_user_is_replaced(
    esl, write_spec, without_plots
):
    spec = write_spec(systems={"basic": {}, "kernel": {}})
    for name, trials in {"basic": 2, "kernel": 3}.items():
        assert esl("tune", spec, "--trials", trials, "--system", name, "-o", "best/a.yaml").status == 0
    assert [system.options.trials for system in load_spec("best/a.yaml").systems] == [2, 3]
    assert "did not write it" in esl("tune", spec, "-o", "train.txt").err
    assert "is part of the spec" in esl("tune", spec, "-o", spec).err


def test_tuning_on_another_corpus_writes_another_file(esl, write_spec, without_plots):
    spec = write_spec(systems={"basic": {}})
    assert esl("tune", spec, "--trials", 1, "--set", "corpus.train=test.txt").status == 0
    assert not spec.with_suffix(".tuned.yaml").exists()
    assert load_spec(spec.with_suffix(".test.tuned.yaml")).corpus_name == "test.txt"


def test_each_system_has_its_own_space(write_spec):
    shared = MARGIN | {"features.damping": {"low": 0.2, "high": 1}, "learner.epochs": {"low": 1, "high": 2}}
    systems = {"efg": {}, "kernel": {"tune": {"space": {"learner.margin": None, "features.degree": [1, 2]}}}}
    spec = load_spec(write_spec(tune={"space": shared}, systems=systems))
    kinds = [
        {axis.key: type(axis.distribution).__name__[:3] for axis in space_of(s, Path())}
        for s in spec.declared
    ]
    assert kinds == [
        {"learner.margin": "Flo", "features.damping": "Flo", "learner.epochs": "Int"},
        {"learner.epochs": "Int", "features.degree": "Cat"},
    ]


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"learner.margn": [1]}, "tune.space.learner.margn: unknown key. Did you mean 'margin'?"),
        ({"learner.margin": {"low": 0, "high": 9, "log": True}}, "a log range needs low above 0"),
        ({"learner.margin": {"low": 1, "hihg": 9}}, "Did you mean 'high'?"),
        ({"features.damping": {"low": 0, "high": 1}}, "greater than 0"),
        ({"learner.margin": 5}, "give a range"),
        ({"seeds": [1, 2]}, "model settings only"),
    ],
)
def test_a_bad_space_is_refused_before_training(write_spec, tracked, space, message):
    spec = write_spec(tune={"trials": 1, "space": space})
    with pytest.raises(EslError) as error:
        tune_spec(spec)
    assert message in str(error.value)
    assert str(error.value).startswith(f"{spec}, line ")
    assert not tracked(spec)


def test_a_failing_trial_or_system_spares_the_rest(write_spec, without_plots):
    huge = {"features": {"kind": "kernel", "degree": 16}, "basic_features": {"word": "-9..9"}}
    systems = {"huge": huge, "efg": {"tune": {"space": {"without": [["pos"], ["wrod"]]}}}}
    finished = []
    with pytest.raises(EslError, match="huge cannot be tuned"):
        tune_spec(write_spec(systems=systems), trials=3, on_study=finished.append)
    assert sorted(trial.state.name for trial in finished[0].trials) == ["COMPLETE", "COMPLETE", "FAIL"]


def test_the_sampler_homes_in_on_the_optimum(write_spec):
    axes = space_of(
        load_spec(write_spec(tune={"space": {"learner.margin": {"low": 0, "high": 100}}})).declared[0], Path()
    )
    distributions, trials = {axes[0].key: axes[0].distribution}, []
    for _ in range(8):
        batch = propose(axes, trials, 4, Tuning(), {"learner.margin": 0})
        trials += [
            create_trial(params=p, distributions=distributions, value=-abs(p["learner.margin"] - 70))
            for p in batch
        ]
    assert len({trial.params["learner.margin"] for trial in trials}) == 32
    assert sum(trial.value > -10 for trial in trials[16:]) >= 8


def test_pruning_spares_slow_starters():
    def needed(*curves, **options):
        trials = [
            create_trial(value=curve[-1], intermediate_values=dict(enumerate(curve, 1))) for curve in curves
        ]
        return thresholds(trials, Tuning(warmup_epochs=1, **options))

    steady = [[90, 91, 92, 92], [90, 92, 93, 93], [90, 93, 94, 94]]
    assert needed(*steady) == {"main:2": 92, "main:3": 93}
    assert needed(*steady, [70, 80, 90, 95]) == {"main:2": 80, "main:3": 90}
    assert needed(*steady[:2]) == needed(*steady, prune=False) == {}


@pytest.mark.slow
def test_a_study_is_the_same_after_kills_and_with_two_workers(
    write_spec, spawn, tracked, network_log, without_plots
):
    (whole,) = tune_spec(write_spec(**STUDY))
    assert {trial.state for trial in whole.trials} == {TrialState.COMPLETE, TrialState.PRUNED}

    spec = write_spec(**STUDY)
    process = spawn("tune", spec, "--jobs", 2)
    assert any(line.startswith("[6/10]") for line in process.stderr)
    workers = process.children(recursive=True)
    process.kill()
    finished = {run.info.run_id for run in tracked(spec) if run.info.status == "FINISHED"}
    (part,) = tune_spec(spec, trials=7)
    with (part.folder / "journal.log").open("a") as journal:
        journal.write('{"op_code": 4, "wor')
    (resumed,) = tune_spec(spec)

    assert outcomes(resumed.trials) == outcomes(whole.trials)
    run_ids = {trial.user_attrs["run_id"] for trial in resumed.trials}
    assert len(finished) >= 6
    assert finished <= run_ids
    assert len([run for run in tracked(spec) if run.info.status == "FINISHED"]) == 10 + 1
    assert "RUNNING" not in {run.info.status for run in tracked(spec)}
    storage = JournalStorage(JournalFileBackend(str(resumed.folder / "journal.log")))
    assert optuna.load_study(study_name="efg", storage=storage).best_value == whole.best.value
    assert len(workers) >= 2
    assert not [
        alive for alive in psutil.wait_procs(workers, 30)[1] if alive.status() != psutil.STATUS_ZOMBIE
    ]
    assert network_log.read_text() == ""
