"""The baseline without conjunctions."""

from esl_lab import plugins
from esl_lab.features.generators.base import Design, DesignRequest, TemplateGenerator


@plugins.generator
class Basic(TemplateGenerator):
    """Each basic feature is a template by itself."""

    kind: str = "basic"

    def design(self, request: DesignRequest) -> Design:
        return Design(request.singles)
