"""The settings of the online learners."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, create_model, field_validator, model_serializer, model_validator

from esl_lab.features.pruning import PruningSettings
from esl_lab.learners import learner_class
from esl_lab.validation import Section

if TYPE_CHECKING:
    from esl_lab.learners.base import Learner

PERCEPTRON = "perceptron"


class LearnerSettings(Section):
    """What every learner takes. A task may add settings in a subclass, and the learner adds its `options`."""

    own_options: ClassVar[tuple[str, ...] | None] = None
    """The names of the learner's options, once they have been added."""

    kind: str = PERCEPTRON
    """The learner: `perceptron`, `mira`, `crf`, or a plugin's."""
    epochs: int = Field(default=10, ge=1, le=10_000)
    """The most passes over the training data."""
    margin: float = Field(default=0.0, ge=0)
    """How far the gold structure should lead a rival, for each unit of loss. 0 asks for no lead."""
    decay: float = Field(default=0.0, ge=0, le=1000)
    """Weight decay: an update made after e epochs counts 1 + decay * e times as much as the first."""
    dropout: float = Field(default=0.0, ge=0, le=0.9)
    """In training, the chance that a row loses each basic feature, and the templates that have it."""
    average: bool = True
    """Predict with the mean of the weights over all steps of training."""
    shuffle: bool = True
    """Visit the examples in a new order each epoch, which is drawn from `seed`."""
    patience: int | None = Field(default=4, ge=1)
    """With development data, stop after this many epochs without a better score. The best is kept."""
    refit: bool = False
    """Train once more on training plus development data, for the number of epochs that was best."""
    pruning: PruningSettings | None = None
    """After training, drop the features with the least weight. null keeps them all."""

    def learner(self) -> "Learner":
        return learner_class(self.kind)()

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        learner_class(kind)
        return kind

    @model_validator(mode="wrap")
    @classmethod
    def _with_the_learners_options(cls, values: Any, validate: Any) -> Any:
        kind = values.get("kind", PERCEPTRON) if isinstance(values, Mapping) else PERCEPTRON
        if kind == PERCEPTRON or cls.own_options is not None:
            return validate(values)
        # An unknown or unsuitable kind is reported as such, and not as its options being unknown.
        validate({"kind": kind})
        return _joined(cls, learner_class(kind).options).model_validate(values)

    @model_serializer(mode="wrap")
    def _keeping_the_learners_options(self, serialise: Any) -> dict[str, Any]:
        """pydantic would write only the fields of the class that a setting is declared with."""
        return serialise(self) | {name: getattr(self, name) for name in self.own_options or ()}


@cache
def _joined(settings: type[LearnerSettings], options: type[Section]) -> type[LearnerSettings]:
    fields: dict[str, Any] = {name: (field.annotation, field) for name, field in options.model_fields.items()}
    joined = create_model(settings.__name__, __base__=settings, **fields)
    joined.own_options = tuple(options.model_fields)
    return joined
