"""The baseline without templates, for a model that has only its dense block."""

from esl_lab import plugins
from esl_lab.features.generators.base import Design, DesignRequest, TemplateGenerator
from esl_lab.features.templates import Template


@plugins.generator
class NoTemplates(TemplateGenerator):
    """Each label has a bias, and no basic feature is used."""

    kind: str = "none"

    @property
    def expected_templates(self) -> int:
        return 1

    def design(self, request: DesignRequest) -> Design:
        return Design([Template(())])
