"""A spec: a task, a corpus, and the systems to compare on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from esl_lab.advice import in_python, option
from esl_lab.corpus.catalogue import Entry, find_entry
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.files import PathLike
from esl_lab.lab.specs.corpora import check_listed, listed_corpora, on_corpus
from esl_lab.lab.specs.keys import assign, parse_overrides, split_key
from esl_lab.lab.specs.layers import Layer, find_spec, located, read_layers
from esl_lab.lab.specs.outside import OutsideKeys, OutsideSystem, is_outside, make_outside_system
from esl_lab.lab.specs.sections import CorpusChoice, SpecKeys, SystemKeys
from esl_lab.lab.specs.systems import (
    System,
    inherited,
    make_system,
    overridden,
    with_kind,
    with_seeds,
    without_foreign_axes,
)
from esl_lab.lab.specs.tuned import as_studied, is_tuned_layer, without_overruled
from esl_lab.tasks import TASKS, setting_names
from esl_lab.validation import merge, validate

_OF_ONE_CORPUS = ("corpus.path", "corpus.dev", "corpus.test")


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
    """The systems to train, as written, before grids and ablations are spelt out."""
    layers: list[Layer]
    overrides: dict[str, Any]
    report: bool = True
    is_builtin: bool = False
    """Whether it was asked for by name, and not as a file."""
    is_tuned: bool = False
    """Whether trials chose the settings of any of its systems, even of one that `only` has left out."""
    n_tuning_sentences: int = 0
    """The most sentences that any of those trials were scored on, as far as is known."""
    notices: list[str] = field(default_factory=list)
    """What the user should know about its tuned settings."""
    outside: list[OutsideSystem] = field(default_factory=list)
    """Other tools' predictions and cited figures."""
    scoring: dict[str, Any] = field(default_factory=dict)
    """The settings under which those predictions are scored: the first trained system's, or the shared."""
    order: list[str] = field(default_factory=list)
    """The keys under `systems`, as they are written."""
    listed_as: str | None = None
    """The name of its corpus, if that is one of a list."""

    @property
    def stem(self) -> str:
        """What the files of its result and its tuned settings are called."""
        return _qualified(self.path.stem, self.listed_as)

    @property
    def systems(self) -> list[System]:
        return [point for system in self.declared for point in system.points()]

    @property
    def rows(self) -> list[System | OutsideSystem]:
        """Its `systems` and `outside` ones together, in the order in which they are written."""
        rows: list[System | OutsideSystem] = [*self.systems, *self.outside]
        return sorted(rows, key=lambda row: self.order.index(row.key))

    @property
    def entry(self) -> Entry | None:
        """The catalogue's, unless the spec names the user's own files."""
        return _entry(self.corpus)

    @property
    def corpus_name(self) -> str:
        if self.entry and self.entry.reported_as:
            return self.entry.reported_as
        return self.corpus.name or Path(self.corpus.train[0]).name

    def as_written(self) -> "Spec":
        """The spec with all its systems, and without its `--set` options."""
        return _spec_of(self.path, self.layers[:-1], {}, self.listed_as)

    def only(self, names: Sequence[str]) -> "Spec":
        """The spec with the systems that have one of these keys or `system` labels; all if none is given."""
        (spec,) = with_only([self], names)
        return spec


def with_only(specs: Sequence[Spec], names: Sequence[str]) -> list[Spec]:
    """`Spec.only` for the corpora of one file. A corpus that has none of the systems is left out."""
    if not names:
        return list(specs)
    known = list(dict.fromkeys(name for spec in specs for row in spec.rows for name in (row.key, row.name)))
    for name in names:
        if name not in known:
            raise EslError(f"{specs[0].path} has no system {name!r}. {suggestion(name, known)}")
    chosen = []
    for spec in specs:
        declared = [system for system in spec.declared if {system.key, system.name} & set(names)]
        outside = [system for system in spec.outside if {system.key, system.name} & set(names)]
        if declared or outside:
            chosen.append(replace(spec, declared=declared, outside=outside))
    return chosen


@contextmanager
def locating(layers: Sequence[Layer], system: str | None = None) -> Iterator[None]:
    """Adds the file and line to a `SettingsError`."""
    try:
        yield
    except SettingsError as error:
        raise located(error, layers, system) from None


def load_specs(
    name: PathLike, overrides: Sequence[str] = (), tuned: bool = True, corpora: Sequence[str] = ()
) -> list[Spec]:
    """Read and check a file, and return a spec for each corpus that it lists.

    Parameters
    ----------
    name
        A YAML file, or the name of a built-in spec.
    overrides
        Settings as `KEY=VALUE`, as `--set` takes them.
    tuned
        Take up the settings that `esl tune` wrote, if the spec asks for them.
    corpora
        Which corpora to take. By default, all.

    Examples
    --------
    >>> [spec.corpus_name for spec in load_specs("sample")]
    ['sample']
    """
    path, given = find_spec(name), parse_overrides(overrides)
    names = list(dict.fromkeys(corpora)) or listed_corpora(read_layers(path, tuned=False), given)
    if len(names) > 1 and (of_one := [key for key in given if key in _OF_ONE_CORPUS]):
        raise EslError(f"--set {of_one[0]} is for one corpus, and {path} lists several. Add --corpus NAME.")
    if not names:
        return [load_spec(name, overrides, tuned)]
    return [load_spec(name, overrides, tuned, corpus) for corpus in names]


def load_spec(
    name: PathLike, overrides: Sequence[str] = (), tuned: bool = True, corpus: str | None = None
) -> Spec:
    """Read and check a spec.

    Parameters
    ----------
    name
        A YAML file, or the name of a built-in spec.
    overrides
        Settings as `KEY=VALUE`, as `--set` takes them.
    tuned
        Take up the settings that `esl tune` wrote, if the spec asks for them. A study does not, as it starts
        from the spec as it was written.
    corpus
        Which corpus to take, if the spec lists several.

    Examples
    --------
    >>> spec = load_spec("sample", ["seeds=0"]).only(["efg"])
    >>> [system.name for system in spec.systems]
    ['efg']
    """
    path, given = find_spec(name), parse_overrides(overrides)
    corpus = _chosen_corpus(path, given, corpus)
    layers, notices = on_corpus(read_layers(path, tuned, corpus), corpus), []
    for position, layer in enumerate(layers):
        if is_tuned_layer(layer):
            written = _spec_of(path, as_studied(layers, position), {}).declared
            with locating(layers[: position + 1]):
                layers[position], overruled = without_overruled(layer, written)
            notices += overruled
    is_builtin = not Path(name).expanduser().is_file()
    spec = _spec_of(path, layers, given, corpus)
    return replace(spec, is_builtin=is_builtin, notices=list(dict.fromkeys(notices)))


def _chosen_corpus(path: Path, given: Mapping[str, Any], asked: str | None) -> str | None:
    """The listed corpus to load, or `None` for a spec that has no list."""
    names = listed_corpora(read_layers(path, tuned=False), given)
    if asked is not None:
        check_listed(asked, names, str(path))
        return asked
    if len(names) > 1:
        advice = "Use load_specs, or name one" if in_python() else "Name one"
        raise EslError(
            f"{path} lists the corpora {', '.join(names)}. {advice}, as in {option('corpus', names[0])}."
        )
    return names[0] if names else None


def _qualified(name: str, listed_as: str | None) -> str:
    """The name of a spec on one of its corpora. A file of tuned settings has that in its name already."""
    if listed_as is None or name.endswith(f".{listed_as}.tuned"):
        return name
    return f"{name}.{listed_as}"


def _spec_of(path: Path, files: Sequence[Layer], given: dict[str, Any], listed_as: str | None = None) -> Spec:
    values: dict[str, Any] = {}
    for layer in files:
        # A name is not inherited, but tuned settings are part of the spec that brought them in.
        default_name = {} if layer.is_attached else {"name": path.stem}
        values = _lay_over(values, default_name | layer.values, files)
    typed: dict[str, Any] = {}
    for key, value in given.items():
        typed = assign(typed, key, value)
    layers = [*files, Layer("--set", typed)]

    with locating(layers):
        head, shared = _head(values, given)
        entry = _entry(head.corpus)
        folds = _folds(head, entry)
    shared = merge(entry.settings.get(head.task, {}) if entry else {}, shared)
    systems = _systems(head, shared, given, layers)
    outside = _outside_systems(head, given, folds, layers)
    _refuse_namesakes(systems, outside, layers)
    return Spec(
        _qualified(head.name, listed_as),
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
        is_tuned=any(system.options.trials for system in systems),
        n_tuning_sentences=max(
            (s.options.study.dev_sentences for s in systems if s.options.study), default=0
        ),
        outside=outside,
        scoring=systems[0].settings if systems else _shared_settings(head, shared, given, layers),
        order=list(head.systems),
        listed_as=listed_as,
    )


def _lay_over(
    base: Mapping[str, Any], layer: Mapping[str, Any], layers: Sequence[Layer] = ()
) -> dict[str, Any]:
    layer = with_seeds(layer)
    if isinstance(systems := layer.get("systems"), Mapping):
        layer["systems"] = {
            key: with_seeds(own or {}) if isinstance(own, Mapping | None) else own
            for key, own in systems.items()
        }
    corpus = layer.get("corpus")
    if isinstance(corpus, str):
        corpus = layer["corpus"] = {"name": corpus}
    merged = merge(base, layer)
    # Another corpus keeps nothing of the old one: a user's files must not inherit its published figures.
    if isinstance(corpus, Mapping) and isinstance(old := base.get("corpus"), Mapping):
        is_other = (
            "train" not in old
            if "train" in corpus
            else corpus.get("name", old.get("name")) != old.get("name")
        )
        if is_other:
            merged["corpus"] = corpus
    # Now, so that what a later file says of one system, such as its tuned settings, changes no other.
    if isinstance(systems := merged.get("systems"), Mapping) and all(
        isinstance(own, Mapping) for own in systems.values()
    ):
        merged["systems"] = {}
        for key in systems:
            with locating(layers, key):
                merged["systems"][key] = inherited(key, systems)
    return merged


def _head(values: dict[str, Any], given: Mapping[str, Any]) -> tuple[SpecKeys, dict[str, Any]]:
    """The keys that only the top level has, and the others."""
    for key, value in given.items():
        if split_key(key)[0] == "corpus":
            values = _lay_over(values, assign({}, key, value))
        elif split_key(key)[0] in SpecKeys.model_fields and not key.startswith("systems."):
            values = assign(values, key, value)
    shared = {key: value for key, value in values.items() if key not in SpecKeys.model_fields}
    tasks = [str(values["task"])] if "task" in values else TASKS
    valid = [*SpecKeys.model_fields, *(name for task in tasks for name in _system_keys(task))]
    _check_keys([*shared, *(split_key(key)[0] for key in given)], valid)
    features = merge({"features": {"kind": "efg"}}, shared)["features"]
    lone = str(features["kind"]) if isinstance(features, Mapping) else "efg"
    head = validate(SpecKeys, {"systems": {lone: {}}} | {k: v for k, v in values.items() if k not in shared})
    for key in given:
        if key.startswith("systems."):
            _, name, *setting = split_key(key)
            if name not in head.systems:
                raise SettingsError(f"systems.{name}", f"no such system. {suggestion(name, head.systems)}")
            if not setting:
                raise SettingsError(key, f"name one of its settings, such as {key}.learner.epochs")
            is_trained = not is_outside(head.systems[name])
            valid = _system_keys(head.task) if is_trained else list(OutsideKeys.model_fields)
            _check_keys(setting[:1], valid, f"systems.{name}.")
    return head, shared


def _systems(
    head: SpecKeys, shared: Mapping[str, Any], given: Mapping[str, Any], layers: Sequence[Layer]
) -> list[System]:
    systems = []
    for key, own in head.systems.items():
        if is_outside(own):
            continue
        with locating(layers, key):
            _check_keys(own, [*_system_keys(head.task), "predictions", "cited"])
            systems.append(make_system(key, head.task, with_kind(key, shared, own)))
    if not systems:
        return []
    with locating(layers):
        return without_foreign_axes(overridden(systems, given), head.systems)


def _outside_systems(
    head: SpecKeys, given: Mapping[str, Any], folds: list[int | None], layers: Sequence[Layer]
) -> list[OutsideSystem]:
    systems = []
    for key, own in head.systems.items():
        if is_outside(own):
            with locating(layers, key):
                systems.append(make_outside_system(key, own, given, folds))
    return systems


def _shared_settings(
    head: SpecKeys, shared: Mapping[str, Any], given: Mapping[str, Any], layers: Sequence[Layer]
) -> dict[str, Any]:
    """The model settings that a system would get if it had none of its own."""
    with locating(layers):
        return overridden([make_system("", head.task, shared)], given)[0].settings


def _refuse_namesakes(
    trained: Sequence[System], outside: Sequence[OutsideSystem], layers: Sequence[Layer]
) -> None:
    labels = set()
    systems: list[System | OutsideSystem] = [*trained, *outside]
    for system in systems:
        with locating(layers, system.key):
            for row in system.points() if isinstance(system, System) else [system]:
                if row.label in labels:
                    raise SettingsError("variant", f"two systems are called {row.label!r}")
                labels.add(row.label)


def _system_keys(task: str) -> list[str]:
    return [*SystemKeys.model_fields, *(name for name in setting_names(task) if name != "seed"), "extends"]


def _check_keys(keys: Iterable[str], valid: Sequence[str], prefix: str = "") -> None:
    for key in keys:
        if key not in (*valid, "seed"):
            raise SettingsError(prefix + key, f"unknown key. {suggestion(key, dict.fromkeys(valid))}")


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
