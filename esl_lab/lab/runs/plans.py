"""From a spec to its jobs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from esl_lab.corpus.catalogue import Splits
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier, Identity, RunData
from esl_lab.lab.identity.settings import file_digests, self_contained
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader, subsample
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.keys import assign
from esl_lab.lab.specs.systems import System
from esl_lab.validation import merge


def _settings_of(system: System, dev_only: bool) -> Mapping[str, Any]:
    if dev_only or system.options.dev_only:
        # A refit would only make a model that nothing scores.
        return merge(system.settings, {"learner": {"refit": False}})
    return system.settings


def identity_without_data(system: System, identifier: Identifier) -> Identity:
    """As much of the identity of a system's runs as is known without its corpus."""
    return identifier.identify(
        system.task, *self_contained(system.task, _settings_of(system, dev_only=False)), None
    )


def job_for(spec: Spec, system: System, splits: Splits, fold: int | None, dev_only: bool) -> Job:
    """The job of a system's first seed."""
    options = system.options
    dev_only = dev_only or options.dev_only
    labels = RunRecord(
        spec.name,
        spec.task,
        spec.corpus_name,
        system.name,
        system.variant,
        options.seeds[0],
        fold,
        data_status=str(splits.status),
        trials=options.trials,
        note=options.note,
        point=system.point,
        settings=dict(_settings_of(system, dev_only)),
        gold_inputs=options.gold_inputs or [],
    )
    data_keys = {
        "corpus": spec.corpus.model_dump(exclude_defaults=True),
        "folds": spec.n_folds,
        "only_folds": None if fold is None else [fold],
        "train_sentences": options.train_sentences,
        "dev_only": dev_only,
    }
    test = None if dev_only or splits.open_test is None else splits.test
    return Job.of(
        labels,
        RunData(subsample(splits.train, options.train_sentences), splits.dev, test, splits.train),
        gold_columns=spec.entry.gold_columns if spec.entry and options.gold_inputs is None else None,
        score_train=options.score_train,
        keep_model=options.keep_model,
        score_links=spec.entry is None,
        system_key=system.key,
        data_keys={key: value for key, value in data_keys.items() if value},
    )


def trials_behind(system: System, tuning_splits: Splits, identifier: Identifier) -> int:
    """A study's trials count only while its winning values are in use, on the data that they won on."""
    study = system.options.study
    if study is None:
        return system.options.trials
    # A value that is a mapping may give only some of its section's keys, so it is laid over and not compared.
    settings = system.settings
    has_values = all(assign(settings, key, value) == settings for key, value in study.chose.items())
    has_files = set(study.files) <= set(file_digests(study.chose))
    has_data = study.corpus == identifier.corpus_hash(system.task, tuning_splits.train, tuning_splits.dev)
    return system.options.trials if has_values and has_files and has_data else 0


def _partition_of(spec: Spec, system: System, loader: SplitLoader, identifier: Identifier) -> str:
    """What the folds of one cross-validation have in common, though each has data of its own."""
    if not spec.n_folds:
        return ""
    first = loader.splits(spec, 0)
    whole = identifier.corpus_hash(system.task, first.train, first.dev, first.test)
    return digest_of(whole, spec.n_folds, system.options.train_sentences)[:16]


def plan_jobs(
    spec: Spec,
    dev_only: bool = False,
    loader: SplitLoader | None = None,
    identifier: Identifier | None = None,
) -> list[Job]:
    """Every system, fold and seed. A system's seeds are neighbours, so that they share what is cached.

    Specs that are given the same `loader` and `identifier` read and hash a corpus once between them.
    """
    loader, identifier = loader or SplitLoader(), identifier or Identifier()
    folds = loader.scored_folds(spec, dev_only)
    jobs = []
    for system in spec.systems:
        trials = trials_behind(system, loader.tuning_splits(spec), identifier)
        partition = _partition_of(spec, system, loader, identifier)
        for fold, splits in folds.items():
            job = job_for(spec, system, splits, fold, dev_only).identified(identifier)
            shared = replace(job.labels, trials=trials, partition=partition)
            for seed in system.options.seeds:
                labels = replace(shared, seed=seed, settings=shared.settings | {"seed": seed})
                jobs.append(replace(job, labels=labels))
    return jobs
