"""A system's search space, between a spec's words and Optuna's."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from esl_lab.errors import SettingsError
from esl_lab.lab.specs.keys import split_key
from esl_lab.lab.specs.paths import with_relative_paths
from esl_lab.lab.specs.sections import Range, SystemKeys
from esl_lab.lab.specs.systems import System
from esl_lab.model import resolve_settings
from esl_lab.validation import validate


@dataclass(frozen=True)
class Axis:
    key: str
    distribution: BaseDistribution
    choices: Mapping[str, Any] | None = None
    """By the name that Optuna stores, since a choice may be a list or a mapping."""

    def value_of(self, param: Any) -> Any:
        return param if self.choices is None else self.choices[param]

    def rounded(self, param: Any) -> Any:
        """To three digits, so that the best settings are fit to be read."""
        span = self.distribution
        if not isinstance(span, FloatDistribution):
            return param
        digits = 3 if span.step is None and span.high - span.low > 0.1 * abs(span.high) else 10
        return min(max(float(f"{param:.{digits}g}"), span.low), span.high)

    def param_of(self, value: Any) -> Any:
        """What Optuna stores for a value, or `None` if it lies outside this axis."""
        if self.choices is not None:
            return next((name for name, choice in self.choices.items() if choice == value), None)
        is_number = isinstance(value, int | float)
        is_loggable = is_number and (value > 0 or not getattr(self.distribution, "log"))  # noqa: B009
        return value if is_loggable and self.distribution._contains(float(value)) else None


def current_value(system: System, key: str) -> Any:
    """A dotted setting as the system has it, defaults included."""
    node: Any = (
        resolve_settings(system.task, system.settings).model_dump(mode="json") | system.options.model_dump()
    )
    for step in split_key(key):
        node = node.get(step) if isinstance(node, Mapping) else None
    return node


def space_of(system: System, folder: Path) -> list[Axis]:
    """`folder` is the spec's. Files are named as from there, so that a study survives a move."""
    written = system.search_space
    if not written:
        raise SettingsError("tune.space", "nothing is left to vary")
    axes = []
    for key, value in written.items():
        try:
            axes.append(_axis(system, key, value, folder))
            _check_with_each_learner(system, key, written, folder)
        except SettingsError as error:
            raise SettingsError(f"tune.space.{key}", error.problem) from None
    return axes


def _check_with_each_learner(system: System, key: str, space: Mapping[str, Any], folder: Path) -> None:
    """Learners' margins differ in their units, so a range that suits one may be refused by another."""
    kinds = space.get("learner.kind")
    if key == "learner.kind" or not isinstance(kinds, list):
        return
    for kind in kinds:
        with_kind = system.with_values({"learner.kind": kind})
        try:
            _axis(with_kind, key, space[key], folder)
        except SettingsError as error:
            advice = "Give each learner a system of its own, and so a study of its own."
            raise SettingsError(key, f"for {kind}: {error.problem.rstrip('.')}. {advice}") from None


def _axis(system: System, key: str, written: Any, folder: Path) -> Axis:
    if split_key(key)[0] in (*SystemKeys.model_fields, "seed"):
        raise SettingsError(key, "a study varies model settings only")
    if isinstance(written, list) and written:
        for choice in written:
            system.with_values({key: choice})
        names = [with_relative_paths({key: choice}, folder)[key] for choice in written]
        texts = [name if isinstance(name, str) else json.dumps(name) for name in names]
        choices = dict(zip(texts, written, strict=True))
        return Axis(key, CategoricalDistribution(list(choices)), choices)
    if not isinstance(written, Mapping):
        raise SettingsError(key, "give a range such as {low: 1, high: 100, log: true}, or a list of choices")
    span = validate(Range, written)
    ends = [int(end) if end.is_integer() else end for end in (span.low, span.high)]
    for end in ends:
        system.with_values({key: end})
    try:
        system.with_values({key: span.low + min(0.5, (span.high - span.low) / 2)})
    except SettingsError:
        # The setting takes whole numbers only.
        return Axis(
            key, IntDistribution(int(span.low), int(span.high), span.log, max(1, int(span.step or 1)))
        )
    return Axis(key, FloatDistribution(span.low, span.high, span.log, span.step))
