"""What every task provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.lanes import padded
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.dense import DenseBlock
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.rows import Family, TrainingRows
from esl_lab.features.warm_start import warm_started
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.presets import Preset
from esl_lab.tasks.settings import Settings
from esl_lab.tasks.written_templates import templates_for

_ONLY_FOR_TAGGERS = "n-best output and known tags are for pos models and Viterbi chunk models"


class Task(ABC):
    """A task holds what one model has learned. Its settings and corpora come with their columns named.

    Parameters
    ----------
    settings
        The model's settings.
    start
        The task of the model from which training continues, if any.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """

    name: ClassVar[str]
    settings_class: ClassVar[type[Settings]] = Settings
    column_defaults: ClassVar[ColumnDefaults]
    defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For each kind of feature generator, the settings that a user's own are laid over.

    `FeatureGenerator.defaults` fills in for a kind that is missing, and for a missing margin.
    """
    defaults_for_learner: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Further defaults for a learner, such as `crf`, or for a pairing, such as `crf with efg`."""
    defaults_with_vectors: ClassVar[Mapping[str, Mapping[str, Any]] | None] = None
    """Further defaults for a model with a dense block, under `any` and under a learner's name.

    It is `None` if the task's parts have no dense block.
    """
    presets: ClassVar[Mapping[str, Preset]] = {}
    """Other defaults, each for a kind of data, that the task's setting `preset` can name."""
    reads_documents: ClassVar[bool] = False
    """Whether a prediction may depend on other sentences of its document."""
    can_continue: ClassVar[bool] = False
    """Whether `fit` builds on `start`."""

    settings: Settings
    """A subclass with its own `settings_class` declares this again, so that mypy knows its settings."""

    def __init__(self, settings: Settings, start: Self | None = None) -> None:
        self.settings = settings
        self.start: Self | None = start
        """While training continues from an earlier model, that model's task."""
        self.generators: Generators = {}
        self._vector_width = 0

    @abstractmethod
    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        """Learn whatever `to_state` returns, and describe each set of weights that is still to be learned.

        A stage's generators are in `generators`, trained, by the time that the next stage is asked for.
        """

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        if train.vectors is not None:
            self._vector_width = train.vectors.table.shape[1]
        for stage in self.stages(train, dev, training):
            self.generators |= training.fit(stage)
            # The weights as they were in training must go before the next stage takes memory.
            del stage

    @abstractmethod
    def predict(self, corpus: Corpus) -> dict[str, Column]:
        """The predicted columns, from the input columns alone."""

    @abstractmethod
    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        """Score two corpora with the same tokens. It must also work without `fit`."""

    @abstractmethod
    def families(self) -> list[Family]:
        """The families of the fitted or restored task, named as in `generators`."""

    @abstractmethod
    def to_state(self) -> dict[str, Any]:
        """All that was learned besides the generators, as nested JSON values and arrays."""

    @abstractmethod
    def restore(self, state: Mapping[str, Any]) -> None:
        """Take back `to_state`. It comes from a file, so check whatever a kernel will index with."""

    def check(self, train: Corpus) -> None:
        """Optional: refuse settings that cannot work with these columns, before `fit` takes any time."""
        return

    def preset_for(self, train: Corpus) -> str | None:
        """Optional: the name of the one of `presets` that this corpus's answers call for."""
        return None

    @property
    def templates_name(self) -> str:
        """The name under which the built-in templates for this model are filed."""
        return self.name

    def template_settings(self) -> dict[str, Any]:
        """Optional: what a manual model needs, besides this one's settings, to learn from its templates."""
        return {}

    def features_of(self, family: str) -> FeatureGenerator | None:
        """The settings that choose a family's templates, or `None` if the user has no say in them."""
        return self.settings.features

    def annotated(self, corpus: Corpus, predicted: Mapping[str, Column]) -> Corpus:
        """The corpus with its predicted columns. A task whose answers also stand in the notes clears them."""
        return corpus.with_columns(predicted)

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        """Optional, for `esl explain`: what `predict` chose at one sentence's tokens, against its rivals."""
        raise EslError(f"the {self.name} task cannot explain its predictions")

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        """Optional: `predict`, and by how much each token's answer leads its best rival, or NaN for none."""
        raise EslError(
            f"this {self.name} model gives no confidence; `esl explain` shows each decision's lead"
        )

    def probabilities(self, corpus: Corpus, temperature: float) -> Floats:
        """Where the settings offer marginals: the probability of each token's predicted answer."""
        raise NotImplementedError

    def marked_answers(self, gold: Corpus, predicted: Corpus) -> tuple[Ints, Flags]:
        """For calibration: the first token of each answer that has a probability, and whether it is right."""
        target = self.settings.target_column
        return np.arange(gold.n_tokens), gold[target].equals(predicted[target])

    def marginals(self, corpus: Corpus, temperature: float) -> list[list[dict[str, float]]]:
        """Where the settings offer marginals: each token's possible answers, with their probabilities."""
        raise NotImplementedError

    def complete(self, corpus: Corpus) -> dict[str, Column]:
        """Optional: as `predict`, but keeping the answers that the target column has."""
        raise EslError(_ONLY_FOR_TAGGERS)

    def n_best(self, corpus: Corpus, n: int, known: bool) -> Iterator[list[tuple[float, list[str]]]]:
        """Optional: each sentence's `n` best answers, each with how far it is behind the first."""
        raise EslError(_ONLY_FOR_TAGGERS)

    def generator(
        self,
        family: Family,
        rows: TrainingRows,
        training: Training,
        features: FeatureGenerator | None = None,
        sample: TrainingRows | None = None,
    ) -> Generator:
        """An untrained generator for one family, under the model's `features` settings or the given ones.

        `sample` takes the place of `rows` for choosing templates, though not for counting features.
        """
        if self.start is not None:
            return warm_started(self.start.generators[family.name], family)
        features = features or self.settings.features
        written = templates_for(family, self.families(), self.templates_name, self.settings, features)
        design = partial(features.design_for, family, sample or rows, self.settings.without, written)
        if features.learns_from_rows:
            design = partial(training.reuse, (family.name, features.design_key()), design)
        return replace(features.build(family, rows, design()), dense=self._dense_block(family))

    def _dense_block(self, family: Family) -> DenseBlock | None:
        settings, n_components = self.settings.dense, self._vector_width
        if settings is None or len(family.vector_columns) == 0:
            return None
        if family.product is not None:
            n_components = min(n_components, padded(settings.components))
        return DenseBlock.untrained(family, n_components, settings.weight, settings.dropout)
