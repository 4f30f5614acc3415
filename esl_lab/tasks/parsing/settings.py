"""The settings of the `parse` task."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from esl_lab.features.generators.base import FeatureSettings
from esl_lab.features.generators.efg import Efg
from esl_lab.learners.base import MARGINALS
from esl_lab.learners.settings import LearnerSettings
from esl_lab.tasks.parsing.pruning import PrunerSettings
from esl_lab.tasks.settings import Settings, refuse_unmet_needs
from esl_lab.validation import Section


class LabellerSettings(Section):
    features: FeatureSettings = Efg()
    """The labeller's own feature generator, with the same keys as the model's `features`."""
    learner: LearnerSettings = LearnerSettings()
    """The labeller's own learner, which is the perceptron or MIRA."""

    @model_validator(mode="before")
    @classmethod
    def _suits_its_learner(cls, values: Any) -> Any:
        """This comes first, or the labeller's default margin would be refused as too large for a CRF."""
        learner = values.get("learner") if isinstance(values, Mapping) else None
        if isinstance(learner, Mapping) and "kind" in learner:
            lacking = {MARGINALS: "the labeller has none, so leave it to another learner"}
            refuse_unmet_needs(str(learner["kind"]), lacking)
        return values


class ParseSettings(Settings):
    order: Literal[1, 2] = 2
    """1 scores each arc alone. 2 adds sibling and grandparent parts, and needs the pruner."""
    projective: bool = False
    """Forbid arcs to cross."""
    pruner: PrunerSettings | None = PrunerSettings()
    """The small parser that leaves each word a few candidate heads. null keeps every arc."""
    max_triple_templates: int = Field(default=35, ge=0)
    """For EFG, in place of `features.max_templates` for siblings and for grandparents."""
    triple_beam: float | None = Field(default=None, ge=0)
    """At order 2, a triple whose arcs' scores lose more than this many margins gets no features."""
    labeller: LabellerSettings | None = LabellerSettings()
    """The model that names each arc's relation. null predicts heads only."""

    @property
    def work_per_token(self) -> float:
        # Without the pruner, a word has some five times as many heads to score.
        return super().work_per_token * self.order * (1 if self.pruner else 5)

    def lacks(self) -> dict[str, str]:
        lacking = super().lacks()
        if self.order == 1:
            del lacking[MARGINALS]
        else:
            lacking[MARGINALS] = "a higher-order parser has none, so set order to 1"
        return lacking
