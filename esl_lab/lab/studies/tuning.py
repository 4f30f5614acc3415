"""One study for each system of a spec."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState, create_trial

from esl_lab.corpus.catalogue import Splits
from esl_lab.errors import EslError
from esl_lab.files import PathLike
from esl_lab.lab.runner import Failure, Runner, open_runner
from esl_lab.lab.runs.jobs import Job, digest_of
from esl_lab.lab.runs.plans import job_for, load_splits
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.loading import locating
from esl_lab.lab.specs.systems import System
from esl_lab.lab.studies import study_folder
from esl_lab.lab.studies.journal import open_study
from esl_lab.lab.studies.plots import save_study_plots
from esl_lab.lab.studies.search import Params, propose, thresholds
from esl_lab.lab.studies.space import Axis, current_value, space_of
from esl_lab.lab.tracking.tracker import KEY_TAG
from esl_lab.learners.monitor import MAIN_STAGE
from esl_lab.signals import safe_interrupts

STUDY_VERSION = 1


@dataclass(frozen=True)
class StudyResult:
    system: System
    trials: list[FrozenTrial]
    """Their `user_attrs` hold the `settings` that were tried, the `run_id` and the `train_seconds`."""
    folder: Path
    """Holds the journal and the plots."""

    @property
    def best(self) -> FrozenTrial:
        """A tie goes to the earlier trial, and so to the spec's own settings."""
        return max((t for t in self.trials if t.state == TrialState.COMPLETE), key=lambda t: t.value or 0.0)

    def summary(self) -> dict[str, Any]:
        states = [trial.state for trial in self.trials]
        return {
            "system": self.system.name,
            "variant": self.system.variant,
            "trials": len(states),
            "pruned": states.count(TrialState.PRUNED),
            "failed": states.count(TrialState.FAIL),
            "start_score": self.trials[0].value,
            "best_score": self.best.value,
            "best_trial": self.best.number,
            "best_settings": self.best.user_attrs["settings"],
            "folder": str(self.folder),
        }


@dataclass(frozen=True)
class _Study:
    runner: Runner
    system: System
    axes: list[Axis]
    splits: Splits

    def job(self, number: int, params: Params, prune_below: dict[str, float]) -> Job:
        spec, system = self.runner.spec, self.system
        point = {
            a.key: a.value_of(params[a.key]) if number else current_value(system, a.key) for a in self.axes
        }
        variant = ", ".join(filter(None, [system.variant, f"trial {number}"]))
        options = {"variant": variant, "keep_model": False, "score_train": False, "trials": 0}
        tried = system.with_values((point if number else {}) | options)
        job = job_for(spec, tried, self.splits, system.options.seeds[0], spec.folds[0], dev_only=True)
        return replace(job, labels=replace(job.labels, point=point), prune_below=prune_below)

    def trial(self, job: Job, params: Params, result: RunRecord | Failure) -> FrozenTrial:
        known: dict[str, Any] = {
            "params": params,
            "distributions": {axis.key: axis.distribution for axis in self.axes if axis.key in params},
        }
        notes = {"settings": job.labels.point}
        if isinstance(result, Failure):
            return create_trial(state=TrialState.FAIL, user_attrs=notes | {"error": result.message}, **known)
        curve = {
            e.number: e.dev_score for e in result.history if e.stage == MAIN_STAGE and e.dev_score is not None
        }
        return create_trial(
            state=TrialState.PRUNED if result.pruned else TrialState.COMPLETE,
            value=result.score,
            intermediate_values=curve,
            user_attrs=notes | {"run_id": result.run_id, "train_seconds": result.train_seconds},
            **known,
        )

    def run(self, n_trials: int) -> StudyResult:
        runner, system, tuning = self.runner, self.system, self.system.options.tune
        first_job = self.job(0, {}, {})
        space = [(axis.key, repr(axis.distribution)) for axis in self.axes]
        key = digest_of(STUDY_VERSION, first_job.key, space, tuning.model_dump(exclude={"trials", "space"}))
        folder = study_folder(runner.spec.name, f"{system.key}-{key[:8]}")
        own = {axis.key: axis.param_of(first_job.labels.point[axis.key]) for axis in self.axes}
        own = {name: param for name, param in own.items() if param is not None}

        with open_study(folder, system.label, runner.display.say) as study:
            parent = self._parent_run(key)
            if n_done := min(len(study.trials), n_trials):
                runner.display.say(f"{system.label}: {n_done} of {n_trials} trials finished earlier")
            runner.display.expect(f"tuning {system.label}", n_trials, n_done)
            while len(study.trials) < n_trials:
                self._finish_batch(study, n_trials, own, parent)
            result = StudyResult(system, study.trials[:n_trials], folder)
            plots = save_study_plots(system.label, result.trials, self.axes, folder)
            best = result.best
            runner.tracker.log(parent, {"dev_score": best.value or 0.0, "trials": n_trials})
            runner.tracker.client.set_tag(parent, "best_settings", str(best.user_attrs["settings"]))
            runner.tracker.log_files(parent, {path.name: path.read_bytes() for path in plots})
            runner.tracker.end(parent, "FINISHED")
        return result

    def _finish_batch(self, study: optuna.Study, n_trials: int, own: Params, parent: str) -> None:
        """After a kill, the batch is drawn again as it was, and the runner finds its finished runs."""
        tuning, n_done = self.system.options.tune, len(study.trials)
        earlier = study.trials[: n_done - n_done % tuning.batch]
        proposed = propose(self.axes, earlier, min(tuning.batch, n_trials - len(earlier)), tuning, own)
        prune_below = thresholds(earlier, tuning)
        batch = {
            self.job(number, params, prune_below): params
            for number, params in enumerate(proposed, start=len(earlier))
            if number >= n_done
        }
        results = dict(self.runner.results(list(batch), parent=parent))
        for job, params in batch.items():
            result = results[job]
            if isinstance(result, Failure) and not study.trials:
                raise _CannotStart(result.message)
            study.add_trial(self.trial(job, params, result))

    def _parent_run(self, key: str) -> str:
        tracker = self.runner.tracker
        if earlier := tracker.store.search([tracker.experiment_id], f"tags.`{KEY_TAG}` = '{key}'"):
            tracker.reopen_run(earlier[0].info.run_id)
            return earlier[0].info.run_id
        run_id = tracker.open_run(f"{self.system.label}, study", {KEY_TAG: key, "esl.kind": "study"})
        tracker.log(run_id, params={f"space.{axis.key}": repr(axis.distribution) for axis in self.axes})
        return run_id


@safe_interrupts
def tune_spec(
    spec: Spec | PathLike,
    trials: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    quiet: bool = False,
    on_study: Callable[[StudyResult], None] | None = None,
) -> list[StudyResult]:
    """Bring each system's study to `trials` trials, or the spec's number. One failure spares the rest."""
    spec = spec if isinstance(spec, Spec) else load_spec(spec, tuned=False)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    systems = [system for system in spec.declared if system.options.tune.trials]
    if not systems:
        raise EslError(f"{spec.path}: there is nothing to tune, as tune.trials is 0")
    spaces = []
    for system in systems:
        with locating(spec.layers, system.key):
            spaces.append(space_of(system))
    splits = load_splits(spec, spec.folds[0])
    results, failures = [], []
    with open_runner(spec, jobs, scheduler, quiet) as runner:
        for system, axes in zip(systems, spaces, strict=True):
            try:
                results.append(_Study(runner, system, axes, splits).run(trials or system.options.tune.trials))
            except _CannotStart as error:
                runner.tracker.abandon("FAILED")
                failures.append(f"{system.label} cannot be tuned: {error}")
                continue
            if on_study:
                on_study(results[-1])
    if failures:
        raise EslError("\n".join(failures))
    return results


class _CannotStart(EslError):
    """The spec's own settings failed, so the fault is not a trial's."""
