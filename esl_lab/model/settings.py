"""A model's settings: the task's defaults, then those that a template file brings, then the user's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.errors import SettingsError
from esl_lab.features.generators import generator_class
from esl_lab.features.templates import WrittenSetting, parse_settings
from esl_lab.files import read_text
from esl_lab.learners import learner_class
from esl_lab.learners.settings import PERCEPTRON
from esl_lab.plugins import PluginMismatch
from esl_lab.tasks import task_class
from esl_lab.tasks.base import Task
from esl_lab.tasks.presets import Preset
from esl_lab.tasks.settings import Settings
from esl_lab.validation import merge, validate


def resolve_settings(task: str, given: Mapping[str, Any]) -> Settings:
    """`given`, laid over the task's defaults for the kind of feature generator that it names."""
    features = given.get("features")
    templates = features.get("templates") if isinstance(features, Mapping) else None
    given = merge({"features": {"kind": "efg" if templates is None else "manual"}}, given)
    brought = _brought_settings(task, given.get("method"), templates)
    try:
        return _over_defaults(task, merge(_nested(brought), given))
    except SettingsError as error:
        # The user's own faults come first, and any other is the template file's.
        if all(not error.key.startswith(setting.key) for setting in brought):
            raise
        _over_defaults(task, merge(_nested([s for s in brought if s.key == "method"]), given))
        place = next(setting.place for setting in brought if error.key.startswith(setting.key))
        raise SettingsError("features.templates", f"{place}: {error}") from None


def complete_settings(task: str, values: Mapping[str, Any]) -> Settings:
    """Settings as they were stored. One that is missing was off then, whatever the task's default is now."""
    return validate(task_class(task, values.get("method")).settings_class, values)


def stored_settings(task: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """`complete_settings`, as JSON values."""
    return complete_settings(task, stored).model_dump(mode="json")


def _over_defaults(task: str, given: Mapping[str, Any]) -> Settings:
    chosen, given = task_class(task, given.get("method")), _without_an_idle_block(given)
    features = given["features"]
    generator = str(features.get("kind") if isinstance(features, Mapping) else None)
    usual = Preset(chosen.defaults, chosen.defaults_for_learner)
    preset = chosen.presets.get(str(given.get("preset")), usual)
    defaults = _defaults_for_generator(preset.defaults, generator)
    defaults = _with_learners_defaults(defaults, given.get("learner"), generator, preset.defaults_for_learner)
    defaults = _with_vectors_defaults(defaults, given, chosen)
    return validate(chosen.settings_class, merge(defaults, given))


def _without_an_idle_block(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """A baseline that sets its vectors to null need not also undo the `dense` settings that it inherits."""
    sources, dense = [given[key] for key in ("encoder", "vectors") if key in given], given.get("dense")
    is_turned_off = bool(sources) and all(source is None for source in sources)
    if is_turned_off and isinstance(dense, Mapping) and dense.get("numeric", "bins") == "bins":
        return {**given, "dense": None}
    return given


def _with_vectors_defaults(
    defaults: Mapping[str, Any], given: Mapping[str, Any], task: type[Task]
) -> Mapping[str, Any]:
    asked = [key for key in ("encoder", "vectors", "dense") if given.get(key) is not None]
    if not asked:
        return defaults
    if task.defaults_with_vectors is None:
        raise SettingsError(asked[0], "only pos, chunk, clause, parse and coref models have a dense block")
    learner = given.get("learner")
    kind = learner.get("kind", PERCEPTRON) if isinstance(learner, Mapping) else PERCEPTRON
    changed = merge(defaults, {"dense": {}})
    for key in ("any", str(kind)):
        changed = merge(changed, task.defaults_with_vectors.get(key, {}))
    return changed


def _defaults_for_generator(task_defaults: Mapping[str, Any], generator: str) -> Mapping[str, Any]:
    try:
        return generator_class(generator).defaults(task_defaults)
    except PluginMismatch:
        # Validation reports this, with the key.
        return {}


def _with_learners_defaults(
    defaults: Mapping[str, Any], own: object, generator: str, by_learner: Mapping[str, Mapping[str, Any]]
) -> Mapping[str, Any]:
    """A task's defaults are for the perceptron. Another learner changes them as it sees fit."""
    if not (isinstance(own, Mapping) and "kind" in own):
        return defaults
    try:
        learner = learner_class(str(own["kind"]))
    except PluginMismatch:
        # Validation reports this, with the key.
        return defaults
    changed = {**defaults, "learner": learner.defaults(defaults.get("learner", {}))}
    for key in (learner.name, f"{learner.name} with {generator}"):
        changed = merge(changed, by_learner.get(key, {}))
    return changed


def _brought_settings(task: str, method: object, templates: object) -> list[WrittenSetting]:
    """The settings in a template file or its lines, unless they were written for another task or method."""
    if isinstance(templates, list):
        written = parse_settings("\n".join(map(str, templates)), "features.templates")
    elif isinstance(templates, str) and Path(templates).is_file():
        written = parse_settings(read_text(templates), templates)
    else:
        # The settings of a finished run may name a file that is gone. Training reports it.
        return []
    values = {setting.key: setting.value for setting in written}
    if values.get("task", task) != task:
        return []
    if method is not None and task_class(task, method) is not task_class(task, values.get("method")):
        return []
    return [setting for setting in written if setting.key != "task"]


def _nested(settings: list[WrittenSetting]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for setting in settings:
        value = setting.value
        for key in reversed(setting.key.split(".")):
            value = {key: value}
        nested = merge(nested, value)
    return nested
