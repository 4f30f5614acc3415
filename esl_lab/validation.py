"""Merging nested settings, and validating them with messages that name the key."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from esl_lab import plugins
from esl_lab.errors import SettingsError, suggestion


class Section(BaseModel):
    """A group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


SectionT = TypeVar("SectionT", bound=BaseModel)

# A list of windows is one choice: merging two would bring back features that the later one left out.
# The record of a study is one whole too.
_REPLACED_WHOLE = {"basic_features", "study"}
# A section that may be written as one string, and the key that the string stands for.
_SHORT_FORMS = {"encoder": "name", "vectors": "file"}


def merge(base: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    """`override` laid over `base`, mapping by mapping. A mapping of another `kind` replaces the old one."""
    merged = dict(base)
    for key, value in override.items():
        old = merged.get(key)
        if key == "features":
            old, value = ({"kind": side} if isinstance(side, str) else side for side in (old, value))
        elif key in _SHORT_FORMS and (isinstance(old, Mapping) or isinstance(value, Mapping)):
            short = _SHORT_FORMS[key]
            old, value = ({short: side} if isinstance(side, str) else side for side in (old, value))
        if (
            isinstance(old, Mapping)
            and isinstance(value, Mapping)
            and key not in _REPLACED_WHOLE
            and ("kind" not in old or value.get("kind", old["kind"]) == old["kind"])
        ):
            value = merge(old, value)
        merged[key] = value
    return merged


def validate(section: type[SectionT], values: Any) -> SectionT:
    """`values` as a `section`, or a `SettingsError` for the first fault."""
    try:
        return section.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        path, siblings = _follow(section, fault["loc"])
        if isinstance(cause := fault.get("ctx", {}).get("error"), SettingsError):
            # A check of several settings together says which one is at fault.
            path, problem = [*path, cause.key], cause.problem
        elif fault["type"] == "extra_forbidden":
            problem = f"unknown key. {suggestion(path[-1], siblings)}"
        elif fault["type"] in ("missing", "value_error"):
            problem = fault["msg"].removeprefix("Value error, ")
        else:
            problem = f"{fault['msg']}, not {fault['input']!r}"
        error_class = plugins.MissingPlugin if isinstance(cause, plugins.PluginMismatch) else SettingsError
        raise error_class(".".join(path), problem) from None


def _sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for argument in get_args(annotation) for section in _sections_in(argument)]


def _follow(root: type[BaseModel], location: tuple[int | str, ...]) -> tuple[list[str], list[str]]:
    """The keys along pydantic's error location, less its union tags, and the valid keys at the last."""
    sections, path, siblings = [root], [], []
    for step in map(str, location):
        if step in [section.__name__ for section in sections]:
            sections = [section for section in sections if section.__name__ == step]
        elif step not in ("str", "int", "float", "bool") and "[" not in step:
            path.append(step)
            siblings = [name for section in sections for name in section.model_fields]
            if step in siblings:
                fields = [section.model_fields[step] for section in sections if step in section.model_fields]
                sections = [inner for field in fields for inner in _sections_in(field.annotation)]
    return path, siblings
