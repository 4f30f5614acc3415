"""A spec: a task, a corpus, and the systems to compare on it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from esl_lab.corpus.catalogue import Entry, find_entry
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.files import PathLike
from esl_lab.lab.spec_files import Layer, assign, find_spec, located, parse_overrides, read_layers, split_key
from esl_lab.lab.spec_sections import CorpusChoice, SpecKeys, SystemKeys
from esl_lab.model import resolve_settings
from esl_lab.tasks import setting_names
from esl_lab.validation import merge, validate

KINDS = ("efg", "manual", "kernel", "basic")
MAX_GRID_POINTS = 10_000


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
        steps = [f"{key.rpartition('.')[2]}={as_text(value)}" for key, value in self.point.items()]
        return ", ".join(filter(None, [self.options.variant, *steps]))

    @property
    def label(self) -> str:
        return label_of(self.name, self.variant)

    def with_values(self, values: Mapping[str, Any]) -> "System":
        """The system with these dotted keys changed, once they are known to be valid."""
        given = self.settings | self.options.model_dump(exclude_unset=True)
        for key, value in values.items():
            given = assign(given, key, value)
        return replace(_system(self.key, self.task, given), point=self.point)

    def has(self, key: str) -> bool:
        """Whether a dotted key could be its setting: a kernel has no `features.trees`, for example."""
        first, *rest = split_key(key)
        features = type(resolve_settings(self.task, self.settings).features)
        return first != "features" or not rest or rest[0] in features.model_fields

    def points(self) -> list["System"]:
        """One system for each point of its grid and ablation. Those are never scored on test data."""
        grid = {key: values for key, values in self.options.grid.items() if values}
        if not grid and not self.options.ablate:
            return [self]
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


@dataclass(frozen=True)
class Spec:
    name: str
    path: Path
    task: str
    corpus: CorpusChoice
    description: str
    n_folds: int | None
    """Of a cross-validation that the spec asks for."""
    folds: list[int | None]
    """Those to run, the corpus's own or the spec's; `[None]` if there are none."""
    declared: list[System]
    """As written, before grids and ablations are spelt out."""
    layers: list[Layer]
    overrides: dict[str, Any]
    report: bool = True

    @property
    def systems(self) -> list[System]:
        return [point for system in self.declared for point in system.points()]

    @property
    def entry(self) -> Entry | None:
        """The catalogue's, unless the spec names the user's own files."""
        return _entry(self.corpus)

    @property
    def corpus_name(self) -> str:
        return self.corpus.name or Path(self.corpus.train[0]).name

    def only(self, names: Sequence[str]) -> "Spec":
        """The spec with the systems that have one of these keys or `system` labels; all if none is given."""
        known = list(dict.fromkeys(name for system in self.declared for name in (system.key, system.name)))
        for name in names:
            if name not in known:
                raise EslError(f"{self.path} has no system {name!r}. {suggestion(name, known)}")
        return replace(self, declared=[s for s in self.declared if not names or {s.key, s.name} & set(names)])


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label_of(system: str, variant: str) -> str:
    return f"{system} ({variant})" if variant else system


@contextmanager
def locating(layers: Sequence[Layer], system: str | None = None) -> Iterator[None]:
    """Adds the file and line to a `SettingsError`."""
    try:
        yield
    except SettingsError as error:
        raise located(error, layers, system) from None


def load_spec(path: PathLike, overrides: Sequence[str] = ()) -> Spec:
    """Read and check a file or a built-in spec. Each override is `KEY=VALUE`, as `--set` takes it."""
    path = find_spec(path)
    layers = read_layers(path)
    values: dict[str, Any] = {}
    for layer in layers:
        values = _lay_over(values, layer.values | {"name": layer.values.get("name", path.stem)})
    given = parse_overrides(overrides)
    typed: dict[str, Any] = {}
    for key, value in given.items():
        typed = assign(typed, key, value)
    layers.append(Layer("--set", typed))

    with locating(layers):
        for key, value in given.items():
            if key.startswith("systems.") and (name := split_key(key)[1]) not in (
                known := values.get("systems", {})
            ):
                raise SettingsError(key, f"no system {name!r}. {suggestion(name, known)}")
            if key == "corpus":
                values = _lay_over(values | {"corpus": None}, {key: value})
            elif split_key(key)[0] == "corpus":
                values = _lay_over(values, assign({}, key, value))
            elif split_key(key)[0] in SpecKeys.model_fields:
                values = assign(values, key, value)
        shared = {key: value for key, value in values.items() if key not in SpecKeys.model_fields}
        if "task" not in values:
            _check_keys(shared, [*SpecKeys.model_fields, *SystemKeys.model_fields], only_near="task")
        own_keys = [
            *SystemKeys.model_fields,
            *setting_names(str(values.get("task", "chunk"))),
        ]
        _check_keys(shared | typed, [*own_keys, *SpecKeys.model_fields, "extends"])
        head = validate(
            SpecKeys, {"systems": {"efg": {}}} | {k: v for k, v in values.items() if k not in shared}
        )
        entry = _entry(head.corpus)
        folds = _folds(head, entry)
    shared = merge(entry.settings.get(head.task, {}) if entry else {}, shared)

    systems = []
    for key in head.systems:
        with locating(layers, key):
            _check_keys(head.systems[key], [*own_keys, "extends"])
            systems.append(_system(key, head.task, _with_kind(key, shared, _inherited(key, head.systems))))
    with locating(layers):
        systems = _overridden(systems, given)
        systems = _without_foreign_axes(systems, head.systems)
    labels = set()
    for system in systems:
        with locating(layers, system.key):
            for point in system.points():
                if point.label in labels:
                    raise SettingsError("variant", f"two systems are called {point.label!r}")
                labels.add(point.label)
    return Spec(
        head.name,
        path,
        head.task,
        head.corpus,
        head.description,
        head.folds,
        folds,
        systems,
        layers,
        given,
        head.report,
    )


def _lay_over(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    layer = _with_seeds(layer)
    if isinstance(systems := layer.get("systems"), Mapping):
        layer["systems"] = {
            key: _with_seeds(own or {}) if isinstance(own, Mapping | None) else own
            for key, own in systems.items()
        }
    merged = merge(base, layer)
    corpus = layer.get("corpus")
    if isinstance(corpus, str):
        merged["corpus"] = {"name": corpus}
    elif isinstance(corpus, Mapping) and ("train" in corpus) != ("train" in (base.get("corpus") or {})):
        # A user's files must not inherit the name, and so the published figures, of a catalogued corpus.
        merged["corpus"] = corpus if "train" in corpus else merged["corpus"]
    return merged


def _with_seeds(values: Mapping[str, Any]) -> dict[str, Any]:
    return {"seeds" if key == "seed" else key: value for key, value in values.items()}


def _check_keys(values: Mapping[str, Any], valid: Sequence[str], only_near: str = "") -> None:
    for key in values:
        if key not in valid and only_near in (hint := suggestion(key, valid)):
            raise SettingsError(key, f"unknown key. {hint}")


def _entry(corpus: CorpusChoice) -> Entry | None:
    return None if corpus.train else find_entry(str(corpus.name))


def _folds(head: SpecKeys, entry: Entry | None) -> list[int | None]:
    n_own = entry.n_folds if entry else 1
    if head.folds and n_own > 1:
        raise SettingsError("folds", f"{head.corpus.name} has {n_own} folds of its own")
    n_folds = head.folds or n_own
    if head.only_folds and max(head.only_folds) >= n_folds:
        raise SettingsError("only_folds", f"the folds are numbered from 0 to {n_folds - 1}")
    return [None] if n_folds == 1 else list(dict.fromkeys(head.only_folds or range(n_folds)))


def _inherited(
    key: str, systems: Mapping[str, dict[str, Any]], heirs: tuple[str, ...] = ()
) -> dict[str, Any]:
    """A system's keys, laid over those of the system that it extends."""
    own = dict(systems[key])
    if (base := own.pop("extends", None)) is None:
        return own
    if str(base) not in systems or base in (*heirs, key):
        others = [name for name in systems if name not in (*heirs, key)]
        raise SettingsError("extends", f"no other system is called {base!r}. {suggestion(str(base), others)}")
    parent = _with_kind(str(base), {}, _inherited(str(base), systems, (*heirs, key)))
    parent.pop("trials", None)
    return merge(parent, _with_kind(key, {}, own))


def _with_kind(key: str, shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A system named after a feature generator uses that one, unless it says otherwise."""
    name = own.get("system", key)
    return merge(shared, merge({"features": {"kind": name}}, own) if name in KINDS else own)


def _system(key: str, task: str, values: Mapping[str, Any]) -> System:
    values = _with_seeds(values)
    options = validate(SystemKeys, {k: v for k, v in values.items() if k in SystemKeys.model_fields})
    if len(set(options.seeds)) < len(options.seeds):
        raise SettingsError("seeds", "a seed is listed twice")
    settings = {k: v for k, v in values.items() if k not in SystemKeys.model_fields}
    resolve_settings(task, settings)
    return System(key, task, options, settings)


def _overridden(systems: list[System], given: Mapping[str, Any]) -> list[System]:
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
        systems = [system.with_values(changes) if system.key in chosen else system for system in systems]
    return systems


def _without_foreign_axes(systems: list[System], written: Mapping[str, Mapping[str, Any]]) -> list[System]:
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
