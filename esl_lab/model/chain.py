"""Input columns that other models predict, as when a tagger feeds a parser."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import SettingsError
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.model.context import FitContext
from esl_lab.tasks.settings import Settings


class Link(Protocol):
    def learn(self, train: Corpus, dev: None, context: FitContext) -> Any: ...

    def annotate(self, corpus: Corpus) -> Corpus: ...

    def to_state(self) -> dict[str, Any]: ...


LinkT = TypeVar("LinkT", bound=Link)


class _Prefixed(Monitor):
    def __init__(self, monitor: Monitor, prefix: str) -> None:
        self.monitor, self.prefix = monitor, prefix

    def tokens_encoded(self, done: int, total: int) -> None:
        self.monitor.tokens_encoded(done, total)

    def stage_started(self, stage: str, epochs: int, n_examples: int) -> None:
        self.monitor.stage_started(f"{self.prefix}/{stage}", epochs, n_examples)

    def examples_done(self, count: int) -> None:
        self.monitor.examples_done(count)

    def epoch_finished(self, epoch: Epoch) -> None:
        self.monitor.epoch_finished(replace(epoch, stage=f"{self.prefix}/{epoch.stage}"))


def make_link(new_model: Callable[..., LinkT], column: str, settings: Settings) -> LinkT:
    """The unfitted model for one entry of `predicted`. Its task is the column's name unless it says."""
    given = settings.predicted[column]
    try:
        return new_model(**{"task": column, "allow": settings.allow, **given, "target": column})
    except SettingsError as error:
        raise SettingsError(f"predicted.{column}.{error.key}", error.problem) from None


def visible_to(column: str, train: Corpus, settings: Settings, answers: Sequence[str]) -> Corpus:
    """What the link of a predicted column may learn from: not the final `answers`, nor a later link's."""
    order = list(settings.predicted)
    hidden = [*answers, *order[order.index(column) + 1 :]]
    return replace(train, columns={name: own for name, own in train.columns.items() if name not in hidden})


def fit_chain(
    new_model: Callable[..., LinkT],
    settings: Settings,
    train: Corpus,
    monitor: Monitor,
    read: Callable[[str], str],
    answers: Sequence[str] = (),
) -> tuple[list[LinkT], Corpus]:
    """A model for each predicted column, in order, and the corpus that the next stage learns from.

    With `jackknife` folds, each sentence's columns come from models that never saw it, so that they are
    as noisy in training as they will be in use.
    """
    links: list[LinkT] = []
    for column in settings.predicted:
        visible = visible_to(column, train, settings, answers)
        links.append(make_link(new_model, column, settings))
        links[-1].learn(visible, None, FitContext(_Prefixed(monitor, column), read=read))
        folds = []
        for fold in range(settings.jackknife):
            rest, held_out = visible.split(settings.jackknife, fold)
            link = make_link(new_model, column, settings)
            link.learn(rest, None, FitContext(_Prefixed(monitor, f"{column}/fold{fold + 1}"), read=read))
            folds.append(link.annotate(held_out)[column])
        if folds:
            train = train.with_columns({column: Column.concat(folds)})
    return links, train
