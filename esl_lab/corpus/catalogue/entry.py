"""What the catalogue knows about a corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from esl_lab.corpus.catalogue.sources import Files, Source
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike

DataStatus = Literal["exact", "other split", "stand-in", "not in the papers"]


@dataclass(frozen=True, eq=False)
class Splits:
    train: Corpus
    dev: Corpus
    open_test: Callable[[], Corpus] | None
    """A function, so that a study or a development run never reads the test set."""
    status: DataStatus | None = None
    """A loader sets it only where it depends on which files were found."""

    @classmethod
    def cutting_dev(
        cls, train: Corpus, open_test: Callable[[], Corpus] | None, status: DataStatus | None = None
    ) -> "Splits":
        """For a corpus without a development set: the last tenth of the training set becomes one."""
        n_parts = max(2, min(10, len(train)))
        if {"coref", "quote"} & set(train.columns) and len(train.units) > 2:
            # Their answers cross sentences, so even a few documents stay whole.
            n_parts = min(n_parts, len(train.units) - 1)
        return cls(*train.split(n_parts, n_parts - 1), open_test, status)

    @property
    def test(self) -> Corpus:
        if self.open_test is None:
            raise EslError(f"{self.train.name} comes with no test set")
        return self.open_test()

    def parts(self) -> dict[str, Corpus]:
        return {"train": self.train, "dev": self.dev} | ({"test": self.test} if self.open_test else {})


def cross_validation(corpus: Corpus, n_folds: int, fold: int) -> Splits:
    """One fold as the test set, and development data cut from the rest."""
    rest, held_out = corpus.split(n_folds, fold)
    return Splits.cutting_dev(rest, lambda: held_out)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    title: str
    tasks: tuple[str, ...]
    status: DataStatus
    licence: str
    citation: str
    split: str
    """In words."""
    load: Callable[[Files, int], Splits]
    """Given the corpus's files and a fold, which is 0 unless `n_folds` says otherwise."""
    sources: tuple[Source, ...] = ()
    """The pinned files that `load` reads, and that `esl data fetch` gets."""
    gold_columns: tuple[str, ...] = ()
    """Annotation made by people. A run names those that its model reads."""
    n_folds: int = 1
    folder: str | None = None
    """In the mirror and the cache, if not `name`."""
    reported_as: str | None = None
    """For another corpus with columns added: its name, under which runs and results stand."""
    supply: str = ""
    """For a corpus with no address: which files the user must get, and where."""
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each task, settings that follow from the corpus. A spec's own are laid over them."""

    def files(self, path: PathLike | None = None) -> Files:
        return Files(self.folder or self.name, None if path is None else Path(path), self.supply)

    def whereabouts(self) -> str:
        """In a word or two, judged by file names alone."""
        if self.supply or not self.sources:
            return "supply it" if self.supply else "built in"
        is_cached = []
        for source in self.sources:
            files = self.files().keeper_of(source)
            if not (copies := files.copies(source)):
                return "download"
            is_cached.append(files.cache in copies[0].parents)
        return "cache" if all(is_cached) else "mirror"

    def splits(self, path: PathLike | None = None, fold: int = 0) -> Splits:
        if not 0 <= fold < self.n_folds:
            raise EslError(f"{self.name} has the folds 0 to {self.n_folds - 1}, not {fold}")
        splits = self.load(self.files(path), fold)
        open_test = splits.open_test and cache(splits.open_test)
        return replace(splits, open_test=open_test, status=splits.status or self.status)
