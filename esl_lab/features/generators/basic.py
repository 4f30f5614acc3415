"""The baseline without conjunctions."""

from esl_lab import plugins
from esl_lab.features.generators.base import USUAL_BASIC_FEATURES, Design, DesignRequest, TemplateGenerator


@plugins.generator
class Basic(TemplateGenerator):
    """Each basic feature is a template by itself."""

    kind: str = "basic"

    @property
    def expected_templates(self) -> int:
        return USUAL_BASIC_FEATURES

    def design(self, request: DesignRequest) -> Design:
        return Design(request.singles)
