"""Which sentences each run of a spec learns from and is scored on."""

from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from esl_lab.arrays import members_of
from esl_lab.corpus.catalogue import Splits, cross_validation
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.formats import read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.lab.specs import Spec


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


def load_tuning_splits(spec: Spec) -> Splits:
    """The data that studies see: the first fold's, if the corpus has folds."""
    return load_splits(spec, 0)


def load_folds(spec: Spec, tuning_splits: Splits, dev_only: bool) -> dict[int | None, Splits]:
    """The data of each fold that is scored.

    One fold's development set lies in other folds' test sets. Once it has chosen settings, it is taken out of
    them, for every system of the spec alike. A fold that loses over half of its test set is not run.
    """
    folds = {fold: load_splits(spec, fold) if fold else tuning_splits for fold in spec.folds}
    if dev_only or not spec.is_tuned or None in folds:
        return folds
    chose_settings = set(_texts_of_units(tuning_splits.dev))
    kept: dict[int | None, Splits] = {}
    for fold, splits in folds.items():
        test = splits.test
        is_clean = np.array([text not in chose_settings for text in _texts_of_units(test)])
        if is_clean.all():
            kept[fold] = splits
        elif is_clean.mean() >= 0.5:
            sentences = members_of(test.units, np.flatnonzero(is_clean))
            kept[fold] = replace(splits, open_test=cache(partial(test.select, sentences)))
    if not kept:
        raise EslError(
            f"{spec.path}: no fold is left to score, as their test sets repeat the data that tuning used"
        )
    return kept


def _texts_of_units(corpus: Corpus) -> list[tuple[str, ...]]:
    """The words of each document, or of each sentence if no documents are marked."""
    words = words_of(corpus).strings()
    return [tuple(words[start:end]) for start, end in pairwise(corpus.offsets[corpus.units].tolist())]
