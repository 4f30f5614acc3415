"""Running a spec: every system, fold and seed that has not finished before."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from esl_lab.advice import in_python
from esl_lab.errors import EslError, SettingsError
from esl_lab.files import PathLike
from esl_lab.lab.runs.checks import advising_for_specs, check_jobs
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.predictions import prediction_records
from esl_lab.lab.runs.progress import Display
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.runs.workers import Workers, open_workers
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.layers import located
from esl_lab.lab.tracking.tracker import Tracker
from esl_lab.learners.monitor import Epoch, Monitor


@dataclass(frozen=True)
class Failure:
    title: str
    message: str


@dataclass(frozen=True)
class SpecRuns:
    spec: Spec
    records: list[RunRecord] = field(default_factory=list)
    """In the spec's order. Another tool's predictions have a record too, and a cited figure has none."""
    failures: list[Failure] = field(default_factory=list)
    was_shown: bool = False
    """Whether the failures were printed as they happened."""

    def raise_failures(self) -> None:
        if self.failures:
            first, count = self.failures[0], len(self.failures)
            total = count + len(self.records)
            cause = "The cause is given above." if self.was_shown else f"{first.title}: {first.message}"
            raise EslError(f"{count} of {total} runs failed. {cause}")


class LiveRun(Monitor):
    """Shows a run's progress, and logs its curves as they grow."""

    def __init__(self, display: Display, tracker: Tracker, run_id: str) -> None:
        self.display, self.tracker, self.run_id = display, tracker, run_id
        self._is_logging = True

    def tokens_encoded(self, done: int, total: int) -> None:
        self.display.tokens_encoded(done, total)

    def stage_started(self, stage: str, epochs: int, n_examples: int) -> None:
        self.display.stage_started(stage, epochs, n_examples)

    def examples_done(self, count: int) -> None:
        self.display.examples_done(count)

    def epoch_finished(self, epoch: Epoch) -> None:
        self.display.epoch_finished(epoch)
        # A hiccup of the store must not cost the training. What is not logged now is logged at the end.
        if self._is_logging:
            try:
                self.tracker.log(self.run_id, epochs=[epoch])
            except Exception:
                self._is_logging = False


@dataclass(frozen=True)
class Runner:
    spec: Spec
    tracker: Tracker
    workers: Workers
    display: Display

    def results(
        self, jobs: Sequence[Job], force: bool = False, parent: str | None = None
    ) -> Iterator[tuple[Job, RunRecord | Failure]]:
        """Each job's result, once it is safely stored."""
        run_ids: dict[Job, str] = {}
        reported: set[str] = set()

        def start(job: Job) -> Monitor:
            run_ids[job] = self.tracker.start(job, parent)
            if type(self.workers) is Workers:
                self.display.run_started(job.title)
            return LiveRun(self.display, self.tracker, run_ids[job])

        unfinished = []
        for job in jobs:
            if not force and (earlier := self.tracker.earlier_run(job)):
                self.display.run_ended(f"{job.title}: {describe(earlier)} (finished earlier)")
                yield job, earlier
            else:
                unfinished.append(job)
        for job, outcome in self.workers.results(unfinished, start):
            if isinstance(outcome, Exception):
                self.tracker.fail(run_ids[job], outcome)
                failure = Failure(job.title, self._explain(outcome, job))
                is_new = failure.message not in reported
                reported.add(failure.message)
                self.display.run_ended(f"{job.title} failed: {failure.message if is_new else 'as above'}")
                yield job, failure
            else:
                record = self.tracker.finish(run_ids[job], outcome)
                self.display.run_ended(f"{job.title}: {describe(record)}")
                yield job, record

    def _explain(self, error: Exception, job: Job) -> str:
        if isinstance(error, SettingsError):
            return str(located(error, self.spec.layers, job.system_key))
        return str(error) or "out of memory"


def describe(record: RunRecord) -> str:
    scores = [f"{part} {evaluation.score:.2f}" for part, evaluation in record.evaluations.items()]
    if record.pruned:
        scores = [f"pruned at epoch {record.history[-1].number}"]
    return ", ".join([*scores, f"{record.train_seconds:.1f} s"])


@contextmanager
def open_runner(
    spec: Spec, jobs: int = 1, scheduler: str | None = None, quiet: bool = False
) -> Iterator[Runner]:
    # The tracker is innermost so that, on Ctrl-C, runs are marked before a cluster takes its time to close.
    with (
        Display(quiet) as display,
        open_workers(jobs, scheduler, display.say) as workers,
        Tracker(spec.name) as tracker,
    ):
        yield Runner(spec, tracker, workers, display)


def _notices_of(spec: Spec, planned: Sequence[Job]) -> Iterator[str]:
    """What the plan does otherwise than a reader of the spec might think."""
    claimed = {system.key: system.options.trials for system in spec.declared if not system.is_swept}
    if lapsed := [
        job.system_key for job in planned if job.labels.trials < claimed.get(str(job.system_key), 0)
    ]:
        yield (
            f"The data or the tuned settings of {', '.join(map(str, dict.fromkeys(lapsed)))} have changed "
            "since tuning, so those trials no longer count. Run esl tune again."
        )
    left_out = [fold for fold in spec.folds if fold not in {job.labels.fold for job in planned}]
    if planned and left_out:
        yield f"Not scored, as its test set chose the settings: fold {', '.join(map(str, left_out))}."


def run_spec(
    spec: Spec | PathLike,
    dev_only: bool = False,
    force: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    quiet: bool = False,
) -> SpecRuns:
    """Train, score and track a spec's runs. The result has their `records`, and any `failures`.

    Parameters
    ----------
    spec
        A loaded spec, a YAML file, or the name of a built-in spec.
    dev_only
        Never open the test set.
    force
        Repeat the runs that finished earlier, which are otherwise reused.
    jobs
        How many worker processes to use on this machine.
    scheduler
        The address of a Dask scheduler to send the runs to.
    quiet
        Print no progress.

    Examples
    --------
    >>> records = run_spec(spec, dev_only=True, quiet=True).records
    >>> scores = {record.system: record.dev.score for record in records}
    """
    spec = spec if isinstance(spec, Spec) else load_spec(spec)
    with advising_for_specs():
        loader = SplitLoader()
        planned = plan_jobs(spec, dev_only, loader)
        reading = check_jobs(spec, planned)
        # These come first, so that a misaligned file is found before any time is spent on training.
        outside = [] if dev_only else prediction_records(spec, loader)
    with open_runner(spec, jobs, scheduler, quiet) as runner:
        for notice in [*spec.notices, *_notices_of(spec, planned), *reading]:
            runner.display.say(notice)
        runner.display.expect(spec.name, len(planned))
        results = dict(runner.results(planned, force))
    ordered = [results[job] for job in planned]
    places = {(row.name, row.variant): place for place, row in enumerate(spec.rows)}
    records = [result for result in ordered if isinstance(result, RunRecord)] + outside
    records.sort(key=lambda record: places[record.system, record.variant])
    failures = [result for result in ordered if isinstance(result, Failure)]
    return SpecRuns(spec, records, failures, was_shown=not quiet and not in_python())
