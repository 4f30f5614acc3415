"""The settings of the `parse` task."""

from typing import Literal

from pydantic import Field

from esl_lab.features.settings import EfgSettings, FeatureSettings
from esl_lab.learners.settings import LearnerSettings
from esl_lab.tasks.parsing.pruning import PrunerSettings
from esl_lab.tasks.settings import Settings
from esl_lab.validation import Section


class LabellerSettings(Section):
    features: FeatureSettings = EfgSettings()
    learner: LearnerSettings = LearnerSettings()


class ParseSettings(Settings):
    order: Literal[1, 2] = 2
    """2 adds sibling and grandparent parts, and needs the pruner."""
    projective: bool = False
    """Forbid arcs to cross."""
    pruner: PrunerSettings | None = PrunerSettings()
    """null keeps every arc."""
    max_triple_templates: int = Field(default=35, ge=0)
    """For EFG, in place of `features.max_templates` for siblings and for grandparents."""
    labeller: LabellerSettings | None = LabellerSettings()
    """null predicts heads only."""
