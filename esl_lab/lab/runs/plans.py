"""From a spec to its jobs: which data each run sees."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from esl_lab.arrays import members_of
from esl_lab.corpus.catalogue import Splits, cross_validation
from esl_lab.corpus.formats import read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.systems import System
from esl_lab.validation import merge


def load_splits(spec: Spec, fold: int | None = None) -> Splits:
    """The data of one of `spec.folds`."""
    if spec.entry is not None:
        splits = spec.entry.splits(spec.corpus.path, 0 if spec.n_folds else fold or 0)
    else:
        read = partial(_read_files, encoding=spec.corpus.encoding)
        train = read(spec.corpus.train)
        open_test = cache(partial(read, spec.corpus.test)) if spec.corpus.test else None
        if spec.corpus.dev:
            splits = Splits(train, read(spec.corpus.dev), open_test, "not in the papers")
        else:
            splits = Splits.cutting_dev(train, open_test, "not in the papers")
    if not spec.n_folds:
        return splits
    folded = cross_validation(Corpus.concat([splits.train, splits.dev]), spec.n_folds, fold or 0)
    return replace(folded, status="other split" if splits.status == "exact" else splits.status)


def _read_files(paths: list[str], encoding: str) -> Corpus:
    corpora = [read_corpus(path, encoding) for path in paths]
    for corpus in corpora:
        if corpus.n_tokens == 0:
            raise EslError(f"{corpus.name} holds no tokens")
    return Corpus.concat(corpora)


def subsample(corpus: Corpus, n_sentences: int | None) -> Corpus:
    """About that many sentences, in whole documents. A smaller sample lies within every larger one."""
    if n_sentences is None or n_sentences >= len(corpus):
        return corpus
    order = np.random.default_rng(0).permutation(len(corpus.units) - 1)
    n_units = np.searchsorted(np.cumsum(np.diff(corpus.units)[order]), n_sentences) + 1
    return corpus.select(members_of(corpus.units, np.sort(order[:n_units])))


def job_for(spec: Spec, system: System, splits: Splits, seed: int, fold: int | None, dev_only: bool) -> Job:
    options = system.options
    dev_only = dev_only or options.dev_only
    labels = RunRecord(
        spec.name,
        spec.task,
        spec.corpus_name,
        system.name,
        system.variant,
        seed,
        fold,
        data_status=str(splits.status),
        trials=options.trials,
        note=options.note,
        point=system.point,
        # A refit would only make a model that nothing scores.
        settings=merge(system.settings, {"learner": {"refit": False}}) if dev_only else system.settings,
        gold_inputs=options.gold_inputs or [],
    )
    data_keys = {
        "corpus": spec.corpus.model_dump(exclude_defaults=True),
        "folds": spec.n_folds,
        "only_folds": None if fold is None else [fold],
        "train_sentences": options.train_sentences,
        "dev_only": dev_only,
    }
    return Job.of(
        labels,
        subsample(splits.train, options.train_sentences),
        splits.dev,
        None if dev_only or splits.open_test is None else splits.test,
        gold_columns=spec.entry.gold_columns if spec.entry and options.gold_inputs is None else None,
        score_train=options.score_train,
        keep_model=options.keep_model,
        system_key=system.key,
        data_keys={key: value for key, value in data_keys.items() if value},
    )


def plan_jobs(spec: Spec, dev_only: bool = False) -> list[Job]:
    """Every system, fold and seed. A system's seeds are neighbours, so that they share what is cached."""
    splits = {fold: load_splits(spec, fold) for fold in spec.folds}
    return [
        job_for(spec, system, splits[fold], seed, fold, dev_only)
        for system in spec.systems
        for fold in spec.folds
        for seed in system.options.seeds
    ]
