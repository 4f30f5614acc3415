"""Which sentences each run of a spec learns from and is scored on."""

from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from esl_lab.arrays import Ints, members_of
from esl_lab.corpus.catalogue import Splits, cross_validation
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.formats import read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.lab.specs import Spec


class SplitLoader:
    """Reads a corpus once for all the specs and folds that use it. Files change, so keep one only briefly."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[str, int | None, int], Splits] = {}

    def splits(self, spec: Spec, fold: int) -> Splits:
        """The data of one of the spec's folds. A corpus without folds has only fold 0."""
        key = (spec.corpus.model_dump_json(), spec.n_folds, fold)
        if key not in self._loaded:
            self._loaded[key] = (
                self._cross_validated(spec, fold) if spec.n_folds else _read_splits(spec, fold)
            )
        return self._loaded[key]

    def tuning_splits(self, spec: Spec) -> Splits:
        """The data that studies see: the first fold's, if the corpus has folds."""
        return self.splits(spec, 0)

    def scored_folds(self, spec: Spec, dev_only: bool) -> dict[int | None, Splits]:
        """The data of each fold that is scored.

        One fold's development set lies in other folds' test sets. Once it has chosen settings, it is taken
        out of them, for all the spec's systems. A fold that loses over half of its test set is not run.
        """
        kept: dict[int | None, Splits] = {}
        for fold in spec.folds:
            splits = self.splits(spec, fold or 0)
            unseen = None if dev_only else self.unseen_sentences(spec, fold)
            if unseen is None:
                kept[fold] = splits
            elif 2 * len(unseen) >= len(splits.test):
                kept[fold] = replace(splits, open_test=cache(partial(splits.test.select, unseen)))
        if not kept:
            raise EslError(
                f"{spec.path}: no fold is left to score, as their test sets repeat the data that tuning used"
            )
        return kept

    def unseen_sentences(self, spec: Spec, fold: int | None) -> Ints | None:
        """The sentences of a fold's test set that chose no settings, or `None` if that is all of them."""
        if fold is None or not spec.is_tuned:
            return None
        tuning_texts = set(_texts_of_units(self.tuning_splits(spec).dev))
        test = self.splits(spec, fold).test
        is_unit_unseen = [text not in tuning_texts for text in _texts_of_units(test)]
        is_unseen = np.repeat(is_unit_unseen, np.diff(test.units))
        if spec.n_folds:
            is_unseen[self._n_before_tuning_data(spec, fold) :] = False
        return None if is_unseen.all() else np.flatnonzero(is_unseen)

    def _n_before_tuning_data(self, spec: Spec, fold: int) -> int:
        """How many sentences lie between the start of a fold's test set and the data that chose the settings.

        The folds follow one another, and that data is the end of the last. It need not be whole documents,
        and a study made with other folds, or with none, may have had more of it than one would have now.
        """
        n_to_the_end = sum(len(self.splits(spec, later).test) for later in range(fold, spec.n_folds or 0))
        n_tuning = max(len(self.tuning_splits(spec).dev), spec.n_tuning_sentences)
        return max(0, n_to_the_end - n_tuning)

    def _cross_validated(self, spec: Spec, fold: int) -> Splits:
        whole = self.splits(replace(spec, n_folds=None), 0)
        folded = cross_validation(Corpus.concat([whole.train, whole.dev]), spec.n_folds or 1, fold)
        return replace(folded, status="other split" if whole.status == "exact" else whole.status)


def _read_splits(spec: Spec, fold: int) -> Splits:
    if spec.entry is not None:
        return spec.entry.splits(spec.corpus.path, fold)
    read = partial(_read_files, encoding=spec.corpus.encoding, language=spec.corpus.language)
    train = read(spec.corpus.train)
    open_test = cache(partial(read, spec.corpus.test)) if spec.corpus.test else None
    if spec.corpus.dev:
        return Splits(train, read(spec.corpus.dev), open_test, "not in the papers")
    if len(train) == 1:
        raise EslError(
            f"{train.name} has no sentence breaks, so no development data can be held out. A blank line "
            "must end each sentence, and a table needs a column such as sentence_id."
        )
    return Splits.cutting_dev(train, open_test, "not in the papers")


def _read_files(paths: list[str], encoding: str, language: str | None) -> Corpus:
    corpora = [read_corpus(path, encoding, language) for path in paths]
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


def _texts_of_units(corpus: Corpus) -> list[tuple[str, ...]]:
    """The words of each document, or of each sentence if no documents are marked."""
    words = words_of(corpus).strings()
    return [tuple(words[start:end]) for start, end in pairwise(corpus.offsets[corpus.units].tolist())]
