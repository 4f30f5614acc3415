"""Which classes declare settings, and what each setting means, for the JSON Schema and the reference.

A setting's description is the string under its field. pydantic could collect those, but it would parse the
source of every class at import, and so slow down every command. Here they are read only when asked for.
"""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise

from esl_lab import plugins
from esl_lab.features.generators import generator_class, generator_kinds
from esl_lab.learners import BUILT_IN_LEARNERS, learner_class
from esl_lab.tasks import METHODS, TASKS, task_class
from esl_lab.validation import Section

FILE_KEYS = {
    "extends": "Another spec, which this one is laid over.",
    "tuned": "Lay `NAME.tuned.yaml` over this spec, once `esl tune` has written it.",
}
"""Keys of the top level that are used up as the files are read, and so are no class's fields."""
SYSTEM_EXTENDS = (
    "The key of another system, which this one is laid over. "
    "A later file or `--set` that changes only that one does not change this one."
)


def description_of(section: type[Section], key: str) -> str:
    """What a setting means. One that a subclass declares again keeps its parent's description."""
    if given := section.model_fields[key].description:
        return given
    for owner in section.__mro__:
        if issubclass(owner, Section) and key in _field_docstrings(owner):
            return _field_docstrings(owner)[key]
    return ""


@cache
def _field_docstrings(section: type[Section]) -> dict[str, str]:
    try:
        source = inspect.getsource(section)
    except (OSError, TypeError):
        # A class from a notebook has no source.
        return {}
    definition = ast.parse(textwrap.dedent(source)).body[0]
    found = {}
    for field, below in pairwise(ast.iter_child_nodes(definition)):
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
            found[ast.unparse(field.target)] = " ".join(str(ast.literal_eval(below.value)).split())
    return found


def task_sections() -> list[type[Section]]:
    """The settings class of each task and method, with those of plugins."""
    plugins.load_plugins()
    names = [*TASKS, *plugins.TASKS]
    return [task_class(name, method).settings_class for name in names for method in METHODS.get(name, [None])]


def generator_sections() -> list[type[Section]]:
    """The classes that declare the keys of `features`."""
    return [generator_class(kind) for kind in generator_kinds()]


def learner_kinds() -> list[str]:
    """The values that `learner.kind` can take, with those of plugins."""
    plugins.load_plugins()
    return list(dict.fromkeys([*BUILT_IN_LEARNERS, *plugins.LEARNERS]))


def learner_sections() -> list[type[Section]]:
    """The classes that declare the keys of `learner`: each task's own, and each learner's options."""
    of_tasks = [type(section.model_fields["learner"].default) for section in task_sections()]
    return [*of_tasks, *(learner_class(kind).options for kind in learner_kinds())]
