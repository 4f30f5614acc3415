"""Filtering and ranking: the start, end and span functions, trained together or on fixed examples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from esl_lab.arrays import Ints
from esl_lab.decoders.spans import END, START
from esl_lab.features.generator import Generator
from esl_lab.features.row_store import RowStore
from esl_lab.features.rows import Family, Rows, TrainingRows
from esl_lab.learners.base import Learner
from esl_lab.learners.binary import BinarySettings, Examples, keep_votes, updater_of
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.feedback import Updater
from esl_lab.learners.monitor import MAIN_STAGE
from esl_lab.learners.recognizer import Annotation, Describer, Recognizer, Space
from esl_lab.learners.settings import PERCEPTRON
from esl_lab.learners.span_passes import collect_spans, collect_words, learn_spans
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.svm import fit_svms
from esl_lab.learners.training import Training

STARTS, ENDS, SPANS = FUNCTIONS = "starts", "ends", "spans"


class FilterRankSettings(BinarySettings):
    feedback: Literal["global", "local", "batch", "svm"] = "global"
    """What the filters and the ranker learn from. `global` is the errors of the whole output. `local` and
    `batch` are each function's own errors, online or on fixed examples. `svm` trains SVMs on those examples.
    """
    filter_margin: float = Field(default=0.0, ge=0)
    """What `margin` is to spans, for starts and ends. Global feedback asks it of gold ones only."""
    cost: float = Field(default=0.01, gt=0)
    """The SVMs' C."""

    def learner(self) -> Learner:
        return FilteringRanking()

    @model_validator(mode="after")
    def _svms_do_not_vote(self) -> "FilterRankSettings":
        if self.vote and self.feedback == "svm":
            raise ValueError("SVMs have one weight vector, so they cannot vote")
        return self


_WARM_UP = FilterRankSettings(epochs=2)


@dataclass
class SpanProblem:
    """One training corpus, as the three functions see it."""

    describer: Describer
    annotation: Annotation
    space: Space
    families: Sequence[Family]
    training: Training

    @property
    def n_sentences(self) -> int:
        return len(self.annotation.offsets) - 1

    def training_rows(self, family: Family) -> TrainingRows:
        """A row's class is its gold type, or one more class for none."""

        def rows_of(sentences: Ints) -> tuple[Rows, Ints]:
            store = self._collect(family, sentences, RowStore.empty(family))
            is_gold, n_types = store.amounts > 0, len(family.labels)
            classes = (
                is_gold[:, 0]
                if n_types == 1
                else np.where(is_gold.any(axis=1), is_gold.argmax(axis=1), n_types)
            )
            return store.rows, classes.astype(np.int32)

        return TrainingRows(rows_of, self.n_sentences, len(self.annotation.spans))

    def recognizer(self, scorers: Iterable[Any]) -> Recognizer:
        starts, ends, spans = scorers
        return Recognizer.of(self.describer, starts, ends, spans, self.space)

    def examples(self, family: Family) -> Examples:
        store = RowStore.empty(family)
        for first, last in timed_blocks(self.n_sentences):
            self._collect(family, np.arange(first, last), store)
        return Examples(
            store.rows, store.amounts, np.searchsorted(store.numbers, np.arange(self.n_sentences + 1))
        )

    def _collect(self, family: Family, sentences: Ints, store: RowStore) -> RowStore:
        if family.name == SPANS:
            collect_spans(self._warmed_up, self.annotation, sentences, store)
        else:
            side = START if family.name == STARTS else END
            collect_words(self.describer, self.annotation, self.space.n_types, side, sentences, store)
        return store

    @cached_property
    def _warmed_up(self) -> Recognizer:
        """Briefly trained on basic features, so that its filters let plausible wrong spans through.

        It is the same for every seed and setting of the learner, so that its templates can be reused.
        """

        def warm_up() -> Generators:
            generators = {family.name: Generator.of_singles(family) for family in self.families}
            return Training().fit(Stage(self, generators, np.arange(self.n_sentences), _WARM_UP))

        generators = self.training.reuse("warm-up", warm_up)
        return self.recognizer(generators[name].scorer for name in FUNCTIONS)


class FilteringRanking(Learner):
    """Carreras and Màrquez's learner for a `SpanProblem`, and the baselines that `feedback` names."""

    name = PERCEPTRON

    def fit(self, stage: Stage, training: Training) -> Generators:
        problem, settings = stage.problem, stage.settings
        generators = {name: _with_class_for_none(generator) for name, generator in stage.generators.items()}
        if settings.feedback == "svm":
            return _fit_svms(replace(stage, generators=generators), training)
        updaters = {name: updater_of(generators[name], stage) for name in FUNCTIONS}
        way_to_learn = _in_batch if settings.feedback == "batch" else _online
        learn = way_to_learn(problem, tuple(updaters.values()), settings)
        best = training.run(replace(stage, generators=generators), learn)
        keep_votes(stage, training, updaters)
        return best


def _online(
    problem: SpanProblem, updaters: tuple[Updater, ...], settings: FilterRankSettings
) -> Callable[[Ints, int], int]:
    recognizer = problem.recognizer(updater.scorer for updater in updaters)
    is_global = settings.feedback == "global"
    margins = (float(settings.margin), float(settings.filter_margin))
    return partial(learn_spans, recognizer, updaters, problem.annotation, is_global, *margins)


def _in_batch(
    problem: SpanProblem, updaters: tuple[Updater, ...], settings: FilterRankSettings
) -> Callable[[Ints, int], int]:
    examples = [problem.examples(family) for family in problem.families]
    margins = (settings.filter_margin, settings.filter_margin, settings.margin)

    def learn(sentences: Ints, first_step: int) -> int:
        _, _, span_mistakes = (
            own.learn(updater, float(margin), sentences, first_step)
            for own, updater, margin in zip(examples, updaters, margins, strict=True)
        )
        return span_mistakes

    return learn


def _fit_svms(stage: Stage, training: Training) -> Generators:
    problem, generators, cost = stage.problem, stage.generators, stage.settings.cost
    fitted = {}
    training.monitor.stage_started(training.stage_prefix + MAIN_STAGE, 1, len(problem.families))
    for family in problem.families:
        examples = problem.examples(family)
        fitted[family.name] = fit_svms(
            generators[family.name], examples.rows, examples.signs, cost, training.seed, stage.vectors
        )
        training.monitor.examples_done(1)
    return fitted


def _with_class_for_none(generator: Generator) -> Generator:
    if generator.forest is None or len(generator.family.labels) == 1:
        return generator
    return replace(generator, forest=replace(generator.forest, classes=[*generator.family.labels, "none"]))
