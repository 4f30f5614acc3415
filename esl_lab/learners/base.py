"""What every learner provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from esl_lab.compiled.structs import Struct
from esl_lab.learners.stage import Generators, Stage
from esl_lab.validation import Section

if TYPE_CHECKING:
    from esl_lab.learners.training import Training

LOSS, MARGINALS, EXPLICIT_FEATURES = "a loss", "marginals", "explicit features"
"""What a learner may need of a model, besides a decoder."""


class Learner(ABC):
    """A way to learn weights. Register a subclass with `plugins.learner`.

    Examples
    --------
    See "Your own learner" in docs/learners.md.
    """

    name: ClassVar[str]
    options: ClassVar[type[Section]] = Section
    """Its own settings, which join those that every learner has."""
    needs: ClassVar[tuple[str, ...]] = ()
    search_space: ClassVar[Mapping[str, Any]] = {"learner.margin": {"low": 1, "high": 3000, "log": True}}
    """What a study varies if its spec does not say."""

    @classmethod
    def defaults(cls, task_defaults: Mapping[str, Any]) -> dict[str, Any]:
        """Its default settings, given those that the task has found best for the perceptron."""
        return dict(task_defaults)

    @abstractmethod
    def fit(self, stage: Stage, training: "Training") -> Generators:
        """The stage's generators, trained and frozen."""


def loop_for(problem: Any, loop: Callable[..., int]) -> Callable[..., int]:
    """A learner's loop over examples: compiled for a compiled problem, and else as plain Python."""
    return loop if isinstance(problem, Struct) else getattr(loop, "py_func", loop)
