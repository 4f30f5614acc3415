"""Templates that were written by hand."""

from typing import ClassVar

from esl_lab import plugins
from esl_lab.features.generators.base import Design, DesignRequest, TemplateGenerator
from esl_lab.features.templates import Template


@plugins.generator
class Manual(TemplateGenerator):
    """The templates come from a file. A family that the file does not mention gets single features."""

    reads_written_templates: ClassVar[bool] = True

    kind: str = "manual"
    templates: str | list[str] | None = None
    """A template file, or its lines. By default, the task's built-in set."""
    singles: bool = True
    """Add each basic feature alone."""

    def design(self, request: DesignRequest) -> Design:
        usable = set(request.usable)
        resolved = (written.resolved(request.family) for written in request.written)
        templates = [template for template in resolved if usable.issuperset(template.features)]
        if self.singles or not templates:
            templates += request.singles
        distinct: dict[tuple[str, ...], Template] = {}
        for template in templates:
            distinct.setdefault(template.features, template)
        return Design(list(distinct.values()))

    @property
    def user_templates(self) -> str | list[str] | None:
        return self.templates
