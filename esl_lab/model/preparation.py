"""The columns that a model adds to a corpus before its task reads it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from esl_lab.corpus.table import Corpus
from esl_lab.learners.training import Training
from esl_lab.model.chain import LinkT, fit_chain, make_link
from esl_lab.tasks.derived import DerivedColumns
from esl_lab.tasks.settings import Settings


@dataclass(frozen=True)
class Preparation(Generic[LinkT]):
    links: list[LinkT]
    """The models that predict some of the input columns."""
    derived: DerivedColumns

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
        return cls(links, derived), derived.added_to(train)

    def linked(self, corpus: Corpus) -> Corpus:
        for link in self.links:
            corpus = link.annotate(corpus)
        return corpus

    def to_state(self) -> dict[str, Any]:
        return {"derived": self.derived.to_state(), "links": [link.to_state() for link in self.links]}

    @classmethod
    def from_state(cls, load_model: Callable[[Any], LinkT], state: Mapping[str, Any]) -> "Preparation[LinkT]":
        return cls(list(map(load_model, state["links"])), DerivedColumns.from_state(state["derived"]))
