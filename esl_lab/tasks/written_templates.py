"""A model's hand-written templates: the user's own, or else its task's built-in ones."""

from collections.abc import Sequence
from importlib.resources import files

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.rows import Family
from esl_lab.features.templates import WrittenTemplate, parse_templates
from esl_lab.files import read_text
from esl_lab.tasks.settings import Settings


def built_in_templates(task: str) -> list[WrittenTemplate]:
    """The templates in `templates/TASK.txt`."""
    file = files("esl_lab.tasks").joinpath("templates", f"{task}.txt")
    if not file.is_file():
        raise SettingsError(
            "features.templates", f"the {task} task has no built-in templates, so name a file"
        )
    return parse_templates(file.read_text(encoding="utf-8"), f"the built-in {task} templates")


def user_templates(settings: Settings) -> list[WrittenTemplate]:
    """The templates of `features.templates`. The list is empty only if the settings name none."""
    return _templates_of(settings.features, settings.columns or ())


def _templates_of(features: FeatureGenerator, columns: Sequence[str]) -> list[WrittenTemplate]:
    source = features.user_templates
    if source is None:
        return []
    if isinstance(source, str):
        return parse_templates(read_text(source), source, columns)
    return parse_templates("\n".join(source), "features.templates", columns)


def check_templates(templates: Sequence[WrittenTemplate], families: Sequence[Family]) -> None:
    """Refuse a template that is not made of the basic features of one of these families."""
    by_name = {family.name: family for family in families}
    for template in templates:
        name = template.family or families[0].name
        if name not in by_name:
            hint = suggestion(name, by_name)
            raise EslError(f"{template.place}: it stands under an unknown [{name}]. {hint}")
        template.resolved(by_name[name])


def templates_for(
    family: Family, families: Sequence[Family], task: str, settings: Settings, features: FeatureGenerator
) -> list[WrittenTemplate]:
    """The written templates of one of a task's families. Those under no section belong to the first.

    `features` is this family's generator. It may name templates for this family alone, as a labeller's can.
    """
    if not features.reads_written_templates:
        return []
    if features.user_templates not in (None, settings.features.user_templates):
        own = _templates_of(features, settings.columns or ())
        check_templates(own, [family])
        return own
    templates = user_templates(settings)
    check_templates(templates, families)
    if not templates:
        # The built-in set also serves corpora that lack some of its columns.
        templates = [t for t in built_in_templates(task) if set(t.features) <= set(family.names)]
    return [template for template in templates if (template.family or families[0].name) == family.name]
