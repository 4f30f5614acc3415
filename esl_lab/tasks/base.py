"""What every task provides, and the help that it gets."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.resources import files
from typing import Any, ClassVar

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.carrying import carried_over
from esl_lab.features.design import build_generator, choose_templates, is_left_out, resolve_template
from esl_lab.features.generator import Generator
from esl_lab.features.rows import Family, TrainingRows
from esl_lab.features.settings import FeatureSettings, ManualSettings, TemplateSettings
from esl_lab.features.templates import WrittenTemplate, parse_templates
from esl_lab.files import read_text
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.settings import Settings


def built_in_templates(task: str) -> list[WrittenTemplate]:
    text = files("esl_lab.tasks").joinpath("templates", f"{task}.txt").read_text(encoding="utf-8")
    return parse_templates(text, f"the built-in {task} templates")


class Task(ABC):
    """Holds what one model has learned. Its settings and corpora come with their columns named."""

    name: ClassVar[str]
    settings_class: ClassVar[type[Settings]] = Settings
    column_defaults: ClassVar[ColumnDefaults]
    defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For each kind of feature generator, the settings that a user's own are laid over."""
    defaults_for_need: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Further defaults, without which the task would lack what a learner needs."""
    reads_documents: ClassVar[bool] = False
    """Whether a prediction may depend on other sentences of its document."""
    can_continue: ClassVar[bool] = False
    """Whether `fit` builds on `start`."""

    def __init__(self, settings: Any, start: Any = None) -> None:
        self.settings = settings
        self.start = start
        """While training continues from an earlier model, that model's task."""
        self.generators: Generators = {}

    @abstractmethod
    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        """Learn whatever `to_state` returns, and describe each set of weights that is still to be learned.

        A stage's generators are in `generators`, trained, by the time that the next stage is asked for.
        """

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        for stage in self.stages(train, dev, training):
            self.generators |= training.fit(stage)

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

    def check_without(self, names: Sequence[str]) -> None:
        """Refuse an ablation that names none of these basic features, as it would seem to change nothing."""
        for pattern in self.settings.without:
            if not any(is_left_out(name, [pattern]) for name in names):
                raise SettingsError(
                    "without", f"no basic feature is called {pattern!r}. {suggestion(pattern, names)}"
                )

    def check_templates(self, families: Sequence[Family]) -> None:
        """Refuse a template of the user's that is not made of the basic features of one of these families."""
        if getattr(self.settings.features, "templates", None) is None:
            return
        by_name = {family.name: family for family in families}
        for template in self.written_templates:
            name = template.family or families[0].name
            if name not in by_name:
                hint = suggestion(name, by_name)
                raise EslError(f"{template.place}: it stands under an unknown [{name}]. {hint}")
            resolve_template(template, by_name[name])

    def template_settings(self) -> dict[str, Any]:
        """Optional: what a manual model needs, besides this one's settings, to learn from its templates."""
        return {}

    def features_of(self, family: str) -> FeatureSettings | None:
        """The settings that choose a family's templates, or `None` if the user has no say in them."""
        return self.settings.features

    def annotate(self, corpus: Corpus) -> Corpus:
        """The corpus with its predicted columns. A task whose answers also stand in the notes clears them."""
        return corpus.with_columns(self.predict(corpus))

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        """Optional, for `esl explain`: what `predict` chose at one sentence's tokens, against its rivals."""
        raise EslError(f"the {self.name} task cannot explain its predictions")

    def confidences(self, corpus: Corpus) -> Floats:
        """Optional: by how much each token's answer leads its best rival, or NaN where there is no answer."""
        raise EslError(
            f"this {self.name} model gives no confidence; `esl explain` shows each decision's lead"
        )

    def probabilities(self, corpus: Corpus, temperature: float) -> Floats:
        """Where the settings offer marginals: the probability of each token's predicted answer."""
        raise NotImplementedError

    def marked_answers(self, gold: Corpus, predicted: Corpus) -> tuple[Ints, Flags]:
        """For calibration: the first token of each answer that has a probability, and whether it is right."""
        target = self.settings.target
        return np.arange(gold.n_tokens), gold[target].equals(predicted[target])

    def marginals(self, corpus: Corpus, temperature: float) -> list[list[dict[str, float]]]:
        """Where the settings offer marginals: each token's possible answers, with their probabilities."""
        raise NotImplementedError

    @cached_property
    def written_templates(self) -> list[WrittenTemplate]:
        """The user's manual templates, or else the built-in ones in `templates/TASK.txt`."""
        features = self.settings.features
        if not isinstance(features, ManualSettings):
            return []
        if features.templates is None:
            return built_in_templates(self.name)
        if isinstance(features.templates, str):
            return parse_templates(read_text(features.templates), features.templates, self.settings.columns)
        return parse_templates("\n".join(features.templates), "features.templates", self.settings.columns)

    def generator(
        self,
        family: Family,
        rows: TrainingRows,
        training: Training,
        features: FeatureSettings | None = None,
        rows_vary: bool = False,
        sample: TrainingRows | None = None,
    ) -> Generator:
        """An untrained generator for one family, under the model's `features` settings or the given ones.

        `rows_vary` says that the rows depend on an earlier stage, so their templates cannot be reused.
        `sample` takes their place for choosing templates, though not for counting features.
        """
        if self.start is not None:
            return carried_over(self.start.generators[family.name], family)
        chosen = features or self.settings.features

        def choose() -> Any:
            return choose_templates(
                family, sample or rows, chosen, self.settings.without, self._written_for(family)
            )

        if chosen.kind == "efg" and not rows_vary:
            key = (family.name, chosen.model_dump_json(exclude=set(TemplateSettings.model_fields)))
            return build_generator(family, rows, chosen, *training.reuse(key, choose))
        return build_generator(family, rows, chosen, *choose())

    def _written_for(self, family: Family) -> Sequence[WrittenTemplate]:
        """Templates under no section belong to the first family."""
        names = [known.name for known in self.families()]
        written = [t for t in self.written_templates if (t.family or names[0]) == family.name]
        if getattr(self.settings.features, "templates", None) is None:
            # The built-in set also serves corpora that lack some of its columns.
            return [template for template in written if set(template.features) <= set(family.names)]
        self.check_templates(self.families())
        return written
