"""The settings of the online learners."""

from pydantic import Field

from esl_lab.validation import Section


class LearnerSettings(Section):
    epochs: int = Field(default=10, ge=1, le=10_000)
    margin: float = Field(default=0.0, ge=0)
    """What each wrong part gains while training decodes. 0 gives the plain perceptron."""
    decay: float = Field(default=0.0, ge=0, le=1000)
    """Weight decay: an update made after e epochs counts 1 + decay * e times as much as the first."""
    dropout: float = Field(default=0.0, ge=0, le=0.9)
    """In training, the chance that a row loses each basic feature, and the templates that have it."""
    average: bool = True
    shuffle: bool = True
    patience: int | None = Field(default=4, ge=1)
    """With development data, stop after this many epochs without a better score. The best is kept."""
    refit: bool = False
    """Then train again on training plus development data, for the number of epochs that was best."""
