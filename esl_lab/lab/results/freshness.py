"""Whether stored figures are still those that their spec would give."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from esl_lab.corpus.catalogue.sources import offline
from esl_lab.errors import EslError, EslWarning
from esl_lab.lab.identity.pretrained import can_be_pinned, with_pins_of
from esl_lab.lab.identity.run import UNKNOWN, Identifier, Identity
from esl_lab.lab.identity.settings import lacks_a_file
from esl_lab.lab.results.file import RESULTS_FOLDER, read_result
from esl_lab.lab.results.recipes import recipe_of
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.plans import identity_without_data, plan_jobs
from esl_lab.lab.runs.predictions import records_for
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import Spec, load_specs
from esl_lab.lab.specs.outside import OutsideSystem
from esl_lab.lab.specs.systems import System, label_of

SystemKey = tuple[str, str]
"""A system's name and variant."""


class Expectation:
    """The runs that a spec would make now. Without its corpus, only settings and behaviour are known."""

    def __init__(
        self,
        spec: Spec,
        with_corpus: bool = True,
        loader: SplitLoader | None = None,
        identifier: Identifier | None = None,
    ) -> None:
        self.spec = spec
        self._systems = {(system.name, system.variant): system for system in spec.systems}
        self._outside = {(system.name, system.variant): system for system in spec.outside}
        self._loader, self._identifier = loader or SplitLoader(), identifier or Identifier()
        self._has_corpus = with_corpus
        self._jobs: dict[SystemKey, dict[tuple[int, int | None], Job]] = defaultdict(dict)
        self._is_corpus_unusable = False
        try:
            with offline():
                planned = plan_jobs(spec, False, self._loader, self._identifier) if with_corpus else []
        except EslError:
            # A file that is here and cannot be used, such as an emptied one, is not what the runs read.
            files = [*spec.corpus.train, *spec.corpus.dev, *spec.corpus.test]
            self._is_corpus_unusable = bool(files) and all(Path(file).is_file() for file in files)
            self._has_corpus, planned = False, []
        for job in planned:
            labels = job.labels
            self._jobs[labels.system, labels.variant][labels.seed, labels.fold] = job

    def trials(self, key: SystemKey) -> int:
        jobs = list(self._jobs[key].values())
        return jobs[0].labels.trials if jobs else self._systems[key].options.trials

    def tuned_keys(self, key: SystemKey) -> list[str]:
        """The settings that a system's trials chose, for as long as those trials count."""
        return self._systems[key].tuned_keys if key in self._systems and self.trials(key) else []

    def has_every_run(self, key: SystemKey, runs: Sequence[RunRecord]) -> bool:
        """Whether these runs have the system's seeds and folds, and no others."""
        if jobs := self._jobs[key]:
            return {(run.seed, run.fold) for run in runs} == set(jobs)
        return {run.seed for run in runs} == set(self._systems[key].options.seeds)

    @offline()
    def changes_to(self, stored: SystemResult) -> str:
        """In words, what is known to have changed since a system ran; empty if nothing is."""
        system, jobs = self._systems.get(stored.key), self._jobs[stored.key]
        if stored.key in self._outside:
            return self._changes_to_outside(self._outside[stored.key], stored)
        if system is None:
            return "the spec no longer has it"
        if stored.cited or stored.predictions:
            return "the spec now trains it"
        if self._is_corpus_unusable:
            return "its data can no longer be used"
        if not self.has_every_run(stored.key, stored.runs):
            return "there is a change in its seeds or folds"
        if jobs and any(
            (run.test is None) != (jobs[run.seed, run.fold].data.test is None) for run in stored.runs
        ):
            return "there is a change in what it is scored on"
        changes = []
        for run in stored.runs:
            job = jobs.get((run.seed, run.fold))
            if run.identity is None:
                if stored.recipe != recipe_of(self.spec, system):
                    changes.append("its settings")
                if job and job.labels.data_hash != run.data_hash:
                    changes.append("its data")
            else:
                changes += self._identity_now(system, job, run).changes_since(run.identity)
        if changes:
            return f"there is a change in {' and in '.join(dict.fromkeys(changes))}"
        # What was found when the corpus was last at hand stands until it can be checked again.
        is_checked = jobs and not lacks_a_file(system.settings) and can_be_pinned(system.settings)
        return "" if is_checked else stored.out_of_date

    def _changes_to_outside(self, system: OutsideSystem, stored: SystemResult) -> str:
        if system.options.cited or stored.cited:
            return "" if system.options.cited == stored.cited else "there is a change in what the spec cites"
        if not stored.predictions:
            return "the spec now gives its predictions"
        if self._is_corpus_unusable:
            return "its data can no longer be used"
        # Predictions hold the corpus's text, so they may be missing wherever it may be.
        if not self._has_corpus or not all(Path(path).exists() for path in system.options.predictions):
            return stored.out_of_date
        try:
            with warnings.catch_warnings(action="ignore", category=EslWarning):
                return _changes_between(
                    records_for(self.spec, system, self._loader, self._identifier), stored
                )
        except EslError:
            return "its predictions no longer fit the test data"

    def _identity_now(self, system: System, job: Job | None, run: RunRecord) -> Identity:
        planned = job.labels.identity if job else None
        now = planned or identity_without_data(system, self._identifier)
        if lacks_a_file(system.settings):
            # A lexicon, like a corpus, may be one that cannot be shared. Only the data is known without it.
            return Identity(UNKNOWN, UNKNOWN, now.train, now.dev, now.test)
        if not can_be_pinned(system.settings):
            as_it_ran = replace(system, settings=with_pins_of(system.settings, run.settings))
            return replace(now, settings=identity_without_data(as_it_ran, self._identifier).settings)
        return now


def _changes_between(scored_now: Sequence[RunRecord], stored: SystemResult) -> str:
    """What sets another tool's predictions, scored afresh, apart from their stored scores."""
    if [run.fold for run in scored_now] != [run.fold for run in stored.runs]:
        return "there is a change in its folds"
    # The counts follow from the other two, so they are named only if those are unchanged.
    descriptions = {"settings": "its predictions", "test": "its test data", "behaviour": "how it is scored"}
    for name, description in descriptions.items():
        for now, before in zip(scored_now, stored.runs, strict=True):
            if getattr(now.identity, name) != getattr(before.identity, name, None):
                return f"there is a change in {description}"
    return ""


def _checked(result: Result, root: Path, loader: SplitLoader, identifier: Identifier) -> Result:
    """The result with its systems marked as far as they can be checked. Those of format version 1 cannot."""
    if not any(system.cited or any(run.identity for run in system.runs) for system in result.systems):
        return result
    path = root / result.spec_file
    try:
        # A built-in spec is filed under its name in the repository, wherever it was run.
        specs = load_specs(path if path.is_file() else result.spec_file)
        spec = next((spec for spec in specs if spec.stem == result.name), None)
        if spec is None:
            reason = "the spec's list of corpora has changed, so this result file can be deleted"
            return replace(result, systems=[replace(system, out_of_date=reason) for system in result.systems])
        expectation = Expectation(spec, not result.corpus_lay_elsewhere, loader, identifier)
        systems = [_marked(system, expectation) for system in result.systems]
    except EslError:
        # The spec is gone, or needs a file or a plugin that is not here.
        return result
    return replace(result, systems=systems)


def _marked(system: SystemResult, expectation: Expectation) -> SystemResult:
    if not (system.runs or system.cited):
        return system
    if system.trials and not system.tuned:
        # An older file says how many trials there were, and not what they chose.
        system = replace(system, tuned=expectation.tuned_keys(system.key))
    return replace(system, out_of_date=expectation.changes_to(system))


def current_results(root: Path) -> list[Result]:
    """The project's results as reports show them: a system that is out of date has no runs."""
    results = [read_result(path) for path in sorted((root / RESULTS_FOLDER).glob("*.json"))]
    # The results on one corpus are checked together, so that it is read once and is then let go.
    for corpus in dict.fromkeys(result.corpus for result in results):
        loader, identifier = SplitLoader(), Identifier()
        results = [
            _checked(result, root, loader, identifier) if result.corpus == corpus else result
            for result in results
        ]
    return [replace(result, systems=[_as_shown(system) for system in result.systems]) for result in results]


def _as_shown(system: SystemResult) -> SystemResult:
    return replace(system, runs=[], cited=None) if system.out_of_date else system


def out_of_date_lines(result: Result) -> list[str]:
    """A sentence for each reason why some of its systems are out of date."""
    by_reason = defaultdict(list)
    for system in result.systems:
        if system.out_of_date:
            by_reason[system.out_of_date].append(label_of(*system.key))
    return [
        f"{result.name} is out of date for {'; '.join(labels)}: {why}." for why, labels in by_reason.items()
    ]
