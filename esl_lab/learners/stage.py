"""What a task hands to a learner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from esl_lab.arrays import Ints
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.features.generator import Generator
from esl_lab.learners.monitor import MAIN_STAGE

Generators = dict[str, Generator]
DevScorer = Callable[[Generators], tuple[float, dict[str, float]]]
"""Scores frozen generators on development data: the headline, and any other curves."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One set of weights to learn. A parser has two: its heads, and then its relations.

    Parameters
    ----------
    problem
        What scores, decodes and updates the examples.
    generators
        One for each family of parts, by the family's name.
    examples
        The numbers of the examples to learn from.
    settings
        The learner's settings.
    score_dev
        A function that scores frozen generators on development data, if there is any.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """

    problem: Any
    """It scores, decodes and updates the examples. For the structured learners, it is a `Problem`."""
    generators: Generators
    """One for each family of parts. The problem updates their scorers."""
    examples: Ints
    """The numbers of the examples to learn from."""
    settings: Any
    """The `LearnerSettings`, which name the learner."""
    score_dev: DevScorer | None = None
    name: str = MAIN_STAGE
    likelihood: Callable[[], Any] | None = None
    """Makes a `Likelihood`, where the problem can sum over all its structures."""
    before_epoch: Callable[[], None] | None = None
    vectors: TokenVectors | None = None
    """The examples' vectors, where the learner and not the problem holds the scorers."""
    votes: dict[str, Any] = field(default_factory=dict)
    """A voting learner leaves each family's `Votes` here."""
