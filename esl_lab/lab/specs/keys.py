"""Dotted keys such as `learner.epochs`, as `--set`, grids and search spaces write them."""

from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

from esl_lab.errors import EslError
from esl_lab.lab.specs.paths import with_absolute_paths
from esl_lab.lab.specs.yaml_text import parse_yaml
from esl_lab.validation import merge

ABSENT = object()
"""Stands for a key that is not given, since null is a value."""


def split_key(key: str) -> list[str]:
    """The steps of a dotted key. What follows `basic_features`, `grid` or `space` is one step."""
    steps = key.split(".")
    for position, step in enumerate(steps[:-1], start=1):
        if step in ("basic_features", "grid", "space"):
            return [*steps[:position], ".".join(steps[position:])]
    return steps


def nest(key: str, value: Any) -> dict[str, Any]:
    for step in reversed(split_key(key)):
        value = {step: value}
    return value


def assign(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """`values` with one dotted key laid over them."""
    first, *rest = split_key(key)
    old = values.get(first)
    if rest and isinstance(old, Mapping) and first != "features":
        inner = {**old, rest[0]: value} if len(rest) == 1 and "." in rest[0] else None
        return {**values, first: inner or assign(old, ".".join(rest), value)}
    return merge(values, nest(key, value))


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as one, with dotted keys."""
    flat = {}
    for key, value in values.items():
        flat.update(
            flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
        )
    return flat


def parse_overrides(options: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` options by key. Paths in them are relative to the working folder."""
    overrides = {}
    for option in options:
        key, equals, text = (part.strip() for part in option.partition("="))
        if not (key and equals):
            raise EslError(f"--set takes KEY=VALUE, such as learner.epochs=5, not {option!r}")
        # A pattern such as *[2] is no YAML alias here.
        value = text if text.startswith("*") else parse_yaml(text, f"--set {key}")
        *parents, last = split_key(key)
        overrides[key] = with_absolute_paths({last: value}, Path(), ".".join(parents))[last]
    return overrides


def value_at(values: Mapping[str, Any], key: str) -> Any:
    """The value of a dotted key, or `ABSENT`."""
    node: Any = values
    for step in split_key(key):
        if not isinstance(node, Mapping) or step not in node:
            return ABSENT
        node = node[step]
    return node


def remove(values: MutableMapping[str, Any], key: str) -> None:
    """Take a dotted key out, with any mapping that it leaves empty."""
    first, *rest = split_key(key)
    if rest and isinstance(values.get(first), MutableMapping):
        remove(values[first], ".".join(rest))
        if values[first]:
            return
    values.pop(first, None)
