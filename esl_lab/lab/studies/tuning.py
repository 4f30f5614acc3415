"""One study for each system of a spec."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState, create_trial

from esl_lab.errors import EslError
from esl_lab.files import PathLike
from esl_lab.lab.runner import Failure, Runner, open_runner
from esl_lab.lab.runs.checks import advising_for_specs, check_jobs
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.plans import job_for, trials_behind
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.runs.version1 import as_current, released_key
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.loading import locating
from esl_lab.lab.specs.systems import System
from esl_lab.lab.studies import study_folder
from esl_lab.lab.studies.journal import open_study
from esl_lab.lab.studies.plots import save_study_plots
from esl_lab.lab.studies.search import Params, propose, thresholds
from esl_lab.lab.studies.space import space_of
from esl_lab.lab.studies.trials import TrialPlan
from esl_lab.lab.tracking.tracker import KEY_TAG, SIBLINGS_TAG, study_title
from esl_lab.learners.monitor import MAIN_STAGE


@dataclass(frozen=True)
class StudyResult:
    system: System
    trials: list[FrozenTrial]
    """All that it has run, which may be more than were last asked for.

    Their `user_attrs` hold the `settings` that were tried, the `run_id` and the `train_seconds`.
    """
    folder: Path
    """Holds the journal and the plots."""
    key: str
    corpus: str
    """A hash of the training and development data."""
    n_dev_sentences: int
    n_earlier_trials: int
    """The trials behind the settings that it started from, if those were tuned already."""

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
    plan: TrialPlan

    def trial(self, job: Job, params: Params, result: RunRecord | Failure) -> FrozenTrial:
        known: dict[str, Any] = {
            "params": params,
            "distributions": {axis.key: axis.distribution for axis in self.plan.axes if axis.key in params},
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
        runner, plan, system = self.runner, self.plan, self.plan.system
        key = plan.released_key if self._continues_released_study() else plan.key
        folder = self._folder(key)
        start = plan.point(0, {})
        own = {axis.key: axis.param_of(start[axis.key]) for axis in plan.axes}
        own = {name: param for name, param in own.items() if param is not None}

        with open_study(folder, system.label, runner.display.say) as study:
            parent = self._parent_run(key)
            if n_done := min(len(study.trials), n_trials):
                runner.display.say(f"{system.label}: {n_done} of {n_trials} trials finished earlier")
            runner.display.expect(f"tuning {system.label}", n_trials, n_done)
            while len(study.trials) < n_trials:
                self._finish_batch(study, n_trials, own, parent)
            trials = study.trials
            for trial in trials:
                # The journal names files by where they were, and the project may have moved since.
                trial.user_attrs["settings"] = plan.point(trial.number, trial.params)
            corpus = plan.identifier.corpus_hash(system.task, plan.splits.train, plan.splits.dev)
            n_earlier = trials_behind(system, plan.splits, plan.identifier)
            result = StudyResult(system, trials, folder, plan.key, corpus, len(plan.splits.dev), n_earlier)
            plots = save_study_plots(system.label, result.trials, self.plan.axes, folder)
            best = result.best
            runner.tracker.log(parent, {"dev_score": best.value or 0.0, "trials": len(trials)})
            runner.tracker.client.set_tag(parent, "best_settings", str(best.user_attrs["settings"]))
            runner.tracker.mark_winner(parent, best.user_attrs["run_id"], best.number)
            runner.tracker.log_files(parent, {path.name: path.read_bytes() for path in plots})
            runner.tracker.end(parent, "FINISHED")
        return result

    def _finish_batch(self, study: optuna.Study, n_trials: int, own: Params, parent: str) -> None:
        """After a kill, the batch is drawn again as it was, and the runner finds its finished runs."""
        tuning, n_done = self.plan.system.options.tune, len(study.trials)
        earlier = study.trials[: n_done - n_done % tuning.batch]
        proposed = propose(self.plan.axes, earlier, min(tuning.batch, n_trials - len(earlier)), tuning, own)
        prune_below = thresholds(earlier, tuning)
        batch = {
            self.plan.job(number, params, prune_below): params
            for number, params in enumerate(proposed, start=len(earlier))
            if number >= n_done
        }
        results = dict(self.runner.results(list(batch), parent=parent))
        for job, params in batch.items():
            result = results[job]
            if isinstance(result, Failure) and not study.trials:
                raise _CannotStart(result.message)
            study.add_trial(self.trial(job, params, result))

    def _folder(self, key: str) -> Path:
        return study_folder(self.runner.spec.name, f"{self.plan.system.key}-{key[:8]}")

    def _continues_released_study(self) -> bool:
        """Whether version 0.1.0 began this very study, with a library that behaved as this one does."""
        if not self._folder(self.plan.released_key).exists():
            return False
        first_job = self.plan.job(0, {}, {})
        first_run = self.runner.tracker.find(released_key(first_job))
        return first_run is not None and as_current(first_run, first_job) is not None

    def _parent_run(self, key: str) -> str:
        tracker, plan = self.runner.tracker, self.plan
        if earlier := tracker.store.search([tracker.experiment_id], f"tags.`{KEY_TAG}` = '{key}'"):
            run_id = earlier[0].info.run_id
            tracker.reopen_run(run_id)
        else:
            run_id = tracker.open_run(study_title(plan.system.label), {KEY_TAG: key, "esl.kind": "study"})
            tracker.log(run_id, params={f"space.{axis.key}": repr(axis.distribution) for axis in plan.axes})
        titles = [study_title(system.label) for system in plan.spec.as_written().declared]
        tracker.client.set_tag(run_id, SIBLINGS_TAG, json.dumps(titles))
        return run_id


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
            spaces.append(space_of(system, spec.path.parent))
    with advising_for_specs():
        splits = SplitLoader().tuning_splits(spec)
        reading = check_jobs(spec, [job_for(spec, system, splits, None, dev_only=True) for system in systems])
    results, failures = [], []
    with open_runner(spec, jobs, scheduler, quiet) as runner:
        for line in reading:
            runner.display.say(line)
        for system, axes in zip(systems, spaces, strict=True):
            try:
                study = _Study(runner, TrialPlan(spec, system, axes, splits))
                results.append(study.run(trials or system.options.tune.trials))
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
