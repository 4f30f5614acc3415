"""A spec's systems: their settings, and the points of their grids and ablations."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

from pydantic import BaseModel

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.generators import generator_kinds
from esl_lab.lab.specs.keys import assign, split_key
from esl_lab.lab.specs.layers import Layer
from esl_lab.lab.specs.sections import SpecKeys, SystemKeys
from esl_lab.model import resolve_settings
from esl_lab.validation import merge, validate

MAX_GRID_POINTS = 1_000


@dataclass(frozen=True)
class System:
    key: str
    """Its key under `systems`."""
    task: str
    options: SystemKeys
    settings: dict[str, Any]
    """For `Model`, without the seed."""
    point: dict[str, Any] = field(default_factory=dict)
    """Where it lies in a grid or an ablation."""

    @property
    def name(self) -> str:
        return self.options.system or self.key

    @property
    def variant(self) -> str:
        return variant_of(self.options.variant, self.point)

    @property
    def label(self) -> str:
        return label_of(self.name, self.variant)

    @property
    def kind(self) -> str:
        """Its feature generator, after its method if the task has several."""
        settings = resolve_settings(self.task, self.settings).model_dump(mode="json")
        return " ".join(filter(None, [settings.get("method"), settings["features"]["kind"]]))

    @property
    def is_swept(self) -> bool:
        return any(self.options.grid.values()) or bool(self.options.ablate)

    @property
    def search_space(self) -> dict[str, Any]:
        """What a study of it varies, as the spec writes it, or else as its learner suggests."""
        space = self.options.tune.space
        if written := {key: value for key, value in space.items() if value is not None}:
            return written
        usual = resolve_settings(self.task, self.settings).learner.learner().search_space
        # What `--set` has fixed is in the space as null.
        return {key: value for key, value in usual.items() if key not in space}

    @property
    def tuned_keys(self) -> list[str]:
        """The settings that its trials chose. A value that `--set` fixed during the study is not one."""
        if not self.options.trials:
            return []
        study = self.options.study
        # A tuned file of version 0.1.0 has no record of its study, and windows are recorded as one whole.
        return [
            key
            for key in self.search_space
            if study is None or key in study.chose or split_key(key)[0] in study.chose
        ]

    def with_values(self, values: Mapping[str, Any]) -> "System":
        """The system with these dotted keys changed, once they are known to be valid."""
        given = self.settings | self.options.model_dump(exclude_unset=True)
        for key, value in values.items():
            given = assign(given, key, value)
        return replace(make_system(self.key, self.task, given), point=self.point)

    def has(self, key: str) -> bool:
        """Whether a dotted key could be its setting: a kernel has no `features.trees`, for example."""
        steps = split_key(key)
        node: Any = (
            self.options
            if steps[0] in SystemKeys.model_fields
            else resolve_settings(self.task, self.settings)
        )
        for step in steps:
            if not isinstance(node, BaseModel):
                break
            if step not in type(node).model_fields:
                return False
            node = getattr(node, step)
        return True

    def points(self) -> list["System"]:
        """One system for each point of its grid and ablation. Those are never scored on test data."""
        if not self.is_swept:
            return [self]
        grid = {key: values for key, values in self.options.grid.items() if values}
        if prod(map(len, grid.values())) > MAX_GRID_POINTS:
            raise SettingsError("grid", f"over the limit of {MAX_GRID_POINTS:,} points")
        systems = []
        for values in product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            try:
                whole = replace(self.with_values(point | {"dev_only": True}), point=point)
            except SettingsError as error:
                raise SettingsError(f"grid.{error.key}", error.problem) from None
            already = resolve_settings(self.task, whole.settings).without
            systems.append(whole)
            for name in self.options.ablate:
                ablated = whole.with_values({"without": [*already, name]})
                systems.append(replace(ablated, point=point | {"without": name}))
        return systems


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def variant_of(declared: str, point: Mapping[str, Any]) -> str:
    steps = [f"{key.rpartition('.')[2]}={as_text(value)}" for key, value in point.items()]
    return ", ".join(filter(None, [declared, *steps]))


def label_of(system: str, variant: str) -> str:
    return f"{system} ({variant})" if variant else system


def with_seeds(values: Mapping[str, Any]) -> dict[str, Any]:
    return {"seeds" if key == "seed" else key: value for key, value in values.items()}


def inherited(key: str, systems: Mapping[str, dict[str, Any]], heirs: tuple[str, ...] = ()) -> dict[str, Any]:
    """A system's keys, laid over those of the system that it extends."""
    own = dict(systems[key])
    if (base := own.pop("extends", None)) is None:
        return own
    if str(base) not in systems or base in (*heirs, key):
        others = [name for name in systems if name not in (*heirs, key)]
        raise SettingsError("extends", f"no other system is called {base!r}. {suggestion(str(base), others)}")
    parent = with_kind(str(base), {}, inherited(str(base), systems, (*heirs, key)))
    parent.pop("trials", None)
    parent.pop("study", None)
    return merge(parent, with_kind(key, {}, own))


def with_kind(key: str, shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A system named after a feature generator uses that one, unless it says otherwise."""
    name = own.get("system", key)
    return merge(shared, merge({"features": {"kind": name}}, own) if name in generator_kinds() else own)


def make_system(key: str, task: str, values: Mapping[str, Any]) -> System:
    values = with_seeds(values)
    options = validate(SystemKeys, {k: v for k, v in values.items() if k in SystemKeys.model_fields})
    if len(set(options.seeds)) < len(options.seeds):
        raise SettingsError("seeds", "a seed is listed twice")
    settings = {k: v for k, v in values.items() if k not in SystemKeys.model_fields}
    resolve_settings(task, settings)
    return System(key, task, options, settings)


def overridden(systems: list[System], given: Mapping[str, Any]) -> list[System]:
    """`--set KEY` changes every system that has KEY, and takes it out of grids and search spaces."""
    for key, value in given.items():
        steps = split_key(key)
        if steps[0] == "systems" and len(steps) > 2:
            chosen, key = [system.key for system in systems if system.key == steps[1]], ".".join(steps[2:])
        elif steps[0] in SpecKeys.model_fields:
            continue
        else:
            chosen = [system.key for system in systems if system.has(key)] or [systems[0].key]
        changes = {key: value, f"grid.{key}": None, f"tune.space.{key}": None}
        try:
            systems = [system.with_values(changes) if system.key in chosen else system for system in systems]
        except SettingsError as error:
            place = f"systems.{steps[1]}." if steps[0] == "systems" else ""
            raise EslError(f"--set: {place}{error}") from None
    return systems


def without_foreign_axes(systems: list[System], written: Mapping[str, Mapping[str, Any]]) -> list[System]:
    """A shared grid or search space applies to each system as far as the system has its keys."""
    trimmed = []
    for system in systems:
        axes = {f"grid.{key}": key for key in system.options.grid}
        axes |= {f"tune.space.{key}": key for key in system.options.tune.space}
        own = Layer("", dict(written[system.key]))
        foreign = {
            place: None
            for place, key in axes.items()
            if not system.has(key)
            and any(other.has(key) for other in systems)
            and own.depth_of(split_key(place)) < len(split_key(place))
        }
        trimmed.append(system.with_values(foreign) if foreign else system)
    return trimmed
