"""The columns and vectors that a model adds to a corpus before its task reads it."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic

from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslWarning
from esl_lab.learners.training import Training
from esl_lab.model.chain import LinkT, fit_chain, make_link
from esl_lab.model.vectoriser import Vectoriser
from esl_lab.pretrained import Progress
from esl_lab.tasks.derived import DerivedColumns
from esl_lab.tasks.gazetteers.matching import ABSENT
from esl_lab.tasks.settings import Settings


@dataclass(frozen=True)
class Preparation(Generic[LinkT]):
    links: list[LinkT]
    """The models that predict some of the input columns."""
    derived: DerivedColumns
    vectoriser: Vectoriser | None = None

    @classmethod
    def unfitted(cls, new_model: Callable[..., LinkT], settings: Settings) -> "Preparation[LinkT]":
        """Making the links checks their settings."""
        links = [make_link(new_model, column, settings) for column in settings.predicted]
        return cls(links, DerivedColumns("", {}, {}))

    @classmethod
    def learn(
        cls,
        new_model: Callable[..., LinkT],
        settings: Settings,
        also_predicted: Sequence[str],
        train: Corpus,
        training: Training,
        read: Callable[[str], str],
    ) -> tuple["Preparation[LinkT]", Corpus]:
        """Also the corpus that the task learns from, whose predicted columns may be jackknifed."""
        target = str(settings.target)
        links: list[LinkT] = []
        if settings.predicted:
            chain = partial(
                fit_chain, new_model, settings, train, training.monitor, read, (target, *also_predicted)
            )
            involved = settings.model_dump_json(include={"columns", "target", "predicted", "jackknife"})
            cache = training.cache
            links, train = cache.get((train.fingerprint, involved), chain) if cache else chain()
        # A head's number is no class, but its relation is.
        classes = next((name for name in also_predicted if name in train.columns), target)
        derived = DerivedColumns.learn(settings, train, train[classes], read)
        vectoriser = None
        if settings.has_vectors:
            vectoriser, vectors = Vectoriser.learn(settings, train, training.monitor.tokens_encoded)
            train = replace(train, vectors=vectors)
        train = derived.added_to(train)
        for name, lexicon in settings.lexicons.items():
            if train[name].values == [ABSENT]:
                message = f"no entry of {lexicon.file} occurs in the training data, so it teaches nothing."
                warnings.warn(message, EslWarning, stacklevel=2)
        return cls(links, derived, vectoriser), train

    def linked(self, corpus: Corpus) -> Corpus:
        for link in self.links:
            corpus = link.annotate(corpus)
        return corpus

    def added_to(self, linked: Corpus, progress: Progress | None = None) -> Corpus:
        """A corpus that has its predicted columns, as the task reads it."""
        if self.vectoriser is not None:
            # This comes first, as it reads the numbers that are then replaced by their bins.
            linked = replace(linked, vectors=self.vectoriser.vectors_of(linked, progress))
        return self.derived.added_to(linked)

    def taken_from(self, annotated: Corpus, linked: Corpus) -> Corpus:
        """Undo `added_to`, for writing."""
        if self.vectoriser is not None:
            annotated = replace(annotated, vectors=None)
        return self.derived.taken_from(annotated, linked)

    def to_state(self) -> dict[str, Any]:
        state = {"derived": self.derived.to_state(), "links": [link.to_state() for link in self.links]}
        if self.vectoriser is not None:
            state["vectors"] = self.vectoriser.to_state()
        return state

    @classmethod
    def from_state(cls, load_model: Callable[[Any], LinkT], state: Mapping[str, Any]) -> "Preparation[LinkT]":
        vectoriser = Vectoriser.from_state(state["vectors"]) if "vectors" in state else None
        links = list(map(load_model, state["links"]))
        return cls(links, DerivedColumns.from_state(state["derived"]), vectoriser)
