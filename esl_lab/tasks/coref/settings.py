"""The settings of the `coref` task."""

from typing import Literal

from pydantic import Field

from esl_lab.learners.settings import LearnerSettings
from esl_lab.tasks.documents.task import DocumentSettings
from esl_lab.validation import Section


class TreeLearnerSettings(LearnerSettings):
    root_loss: float = Field(default=1.5, ge=0)
    """The loss of a wrong link to the root, where a link to a wrong entity costs 1."""
    false_link_loss: float = Field(default=0.5, ge=0)
    """The loss of any link from a mention that belongs under the root."""
    trees: Literal["latent", "closest"] = "latent"
    """Learn towards the best-scoring right links (`latent`), or the nearest right antecedents (`closest`)."""
    update: Literal["mention", "document"] = "mention"
    """Whether the weights change after each mention or after each document."""


class SieveSettings(Section):
    window: int = Field(default=12, ge=1, le=1000)
    """This many mentions just before are all candidates."""
    agreeing: int = Field(default=10, ge=0, le=200)
    """For a pronoun, this many more that do not clash in gender, number, person or animacy."""
    matching: int = Field(default=4, ge=0, le=200)
    """At any distance, this many with the same words, head, first name, initials or speaker."""


class CorefSettings(DocumentSettings):
    singletons: bool | None = None
    """`true` predicts entities of one mention. `false` drops them from both sides, in scoring too. By default
    they are predicted if over 5% of the training entities are such, and files are scored as they stand.
    """
    entity_features: bool = True
    """Describe an antecedent by all the mentions that are linked to it so far."""
    sieves: SieveSettings = SieveSettings()
    """Which earlier mentions are a mention's candidate antecedents."""
    learner: TreeLearnerSettings = TreeLearnerSettings()
