"""A model's templates as a manual template file, with the settings that make them the same model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from esl_lab.features.templates import settings_text, templates_text
from esl_lab.model.settings import resolve_settings
from esl_lab.tasks.base import Task
from esl_lab.validation import merge

# These describe the user's files, and the templates may be lent to other ones.
_OF_THE_DATA = {"columns", "inputs", "target", "lexicons", "language_file", "allow"}
# The keys of these mappings are the user's own names, which may hold dots.
_WRITTEN_WHOLE = {"basic_features", "markers", "predicted"}
_INTRODUCTION = "# Lines that start with #: are the model's settings. Any that you give overrule them.\n"
_FIXED = "# Training makes the next section itself, so editing it changes nothing.\n"
_DUAL = "# The dual solver has no templates. These are the basic features that its kernel compares.\n"


def template_file(name: str, task: Task) -> str:
    """The text of the file, for a fitted task and the name that it is registered under."""
    features = task.settings.features
    if not features.has_explicit_features:
        return _DUAL + templates_text({family: one.templates for family, one in task.generators.items()})
    own = task.settings.model_dump(mode="json", exclude=_OF_THE_DATA) | {"features": features.as_manual()}
    own = merge(own, task.template_settings())
    start = _starting_point(own, task)
    usual = resolve_settings(name, {"features": "manual", **start}).model_dump(mode="json")
    settings = {"task": name, **start, **dict(_differences(own, usual))}
    sections = [_section(task, family) for family in task.generators]
    return "\n".join([_INTRODUCTION + settings_text(settings), *sections])


def _section(task: Task, family: str) -> str:
    templates, features = task.generators[family].templates, task.features_of(family)
    if features is None:
        return _FIXED + templates_text({family: templates})
    # Only a scale that the damping does not give is written, such as a kernel's weight.
    damping = features.as_manual()["damping"]
    undamped = [replace(t, scale=t.scale / damping ** max(len(t.features) - 1, 0)) for t in templates]
    return templates_text({family: undamped}, with_scales=True)


def _starting_point(settings: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """The settings that decide the defaults of the others."""
    start = {"method": settings["method"]} if "method" in settings else {}
    # Training on words alone would otherwise choose a preset for itself.
    if task.presets and (settings["preset"] in task.presets or len(task.settings.given_inputs) == 1):
        start["preset"] = settings["preset"]
    if task.settings.has_vectors:
        start |= {key: settings[key] for key in ("encoder", "vectors", "numeric", "dense") if settings[key]}
    return start


def _differences(own: Mapping[str, Any], usual: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The settings that are not the usual ones, by their dotted keys."""
    for key, value in own.items():
        default = usual.get(key)
        is_section = isinstance(value, Mapping) and isinstance(default, Mapping) and key not in _WRITTEN_WHOLE
        if is_section and value.get("kind") == default.get("kind"):
            yield from _differences(value, default, f"{prefix}{key}.")
        elif value != default:
            yield prefix + key, value
