"""Spec files: finding, reading and stacking them, and saying which line holds a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.files import PathLike, read_text
from esl_lab.lab.specs.keys import split_key
from esl_lab.lab.specs.paths import with_absolute_paths
from esl_lab.lab.specs.yaml_text import parse_yaml


@dataclass(frozen=True)
class Layer:
    """One file of a spec, or its `--set` options."""

    name: str
    values: dict[str, Any]
    text: str = ""
    is_attached: bool = False
    """Whether `tuned: true` brought it in."""

    def depth_of(self, keys: Sequence[str]) -> int:
        """How many of the nested keys it holds."""
        node: Any = self.values
        for depth, key in enumerate(keys):
            if not isinstance(node, Mapping) or key not in node:
                return depth
            node = node[key]
        return len(keys)

    def place(self, keys: Sequence[str]) -> str:
        node, line = YAML().load(self.text), None
        for key in keys:
            if not isinstance(node, Mapping) or key not in (getattr(node, "lc").data or {}):  # noqa: B009
                break
            line, node = getattr(node, "lc").key(key)[0] + 1, node[key]  # noqa: B009
        return self.name if line is None else f"{self.name}, line {line}"


def builtin_specs() -> dict[str, Path]:
    """The specs of `experiments/`, which a wheel carries inside the package."""
    package = Path(__file__).parents[2]
    folder = package / "experiments" if (package / "experiments").is_dir() else package.parent / "experiments"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_spec(name: PathLike, folder: Path = Path()) -> Path:
    """A file, or else the built-in spec that is called `NAME` or `experiments/NAME.yaml`."""
    path, builtin = folder / Path(name).expanduser(), builtin_specs()
    if path.is_file():
        return path
    stem = Path(name).as_posix().removeprefix("experiments/").removesuffix(".yaml")
    # A mistyped `extends: base.yaml` must not pass for a built-in.
    if stem in builtin and Path(name).as_posix() in (stem, f"experiments/{stem}.yaml"):
        return builtin[stem]
    raise EslError(f"{path} is neither a file nor a built-in spec. {suggestion(path.stem, builtin)}")


def _read_layer(path: Path) -> Layer:
    # Text copied from a web page has no-break spaces, which YAML would take for letters.
    text = read_text(path).replace("\xa0", " ")
    values = parse_yaml(text, str(path))
    if not isinstance(values, dict):
        raise EslError(f"{path} is not a spec: it must map keys such as task and corpus to their values")
    return Layer(str(path), with_absolute_paths(values, path.parent), text)


def read_layers(path: Path, tuned: bool = True, corpus: str | None = None) -> list[Layer]:
    """The file and those that it extends, the most basic first, each followed by its `tuned` settings.

    Where a spec lists several corpora, each has tuned settings of its own, and `corpus` says whose to read.
    """
    layers: list[Layer] = []
    seen: list[Path] = []
    while path.resolve() not in seen:
        seen.append(path.resolve())
        layers.insert(0, _read_layer(path))
        wants_tuned = layers[0].values.pop("tuned", False)
        if not isinstance(wants_tuned, bool):
            raise EslError(f"{layers[0].place(['tuned'])}: tuned: give true or false, not {wants_tuned!r}")
        best = path.with_suffix(f".{corpus}.tuned.yaml" if corpus else ".tuned.yaml")
        if tuned and wants_tuned and best.exists() and best.resolve() not in seen:
            layers.insert(1, replace(_read_layer(best), is_attached=True))
            layers[1].values.pop("extends", None)
        if (base := layers[0].values.pop("extends", None)) is None:
            return layers
        try:
            path = find_spec(str(base), path.parent)
        except EslError as error:
            raise EslError(f"{layers[0].place(['extends'])}: extends: {error}") from None
    raise EslError(f"{layers[0].place(['extends'])}: extends: {path} ends up extending itself")


def located(error: SettingsError, layers: Sequence[Layer], system: str | None = None) -> EslError:
    """The error, with the file and line that gave its key to `system`."""
    keys = split_key(error.key) if error.key else []
    prefixes = [[]] if system is None else [[], ["systems", system]]
    candidates = [
        (layer.depth_of(prefix + keys) - len(prefix), not layer.text, len(prefix), number, prefix)
        for number, layer in enumerate(layers)
        for prefix in prefixes
    ]
    depth, _, _, number, prefix = max(candidates)
    if depth <= 0:
        number = max((number for number, layer in enumerate(layers) if layer.text), default=0)
    key = ".".join(prefix + keys)
    return EslError(f"{layers[number].place(prefix + keys)}: {f'{key}: ' if key else ''}{error.problem}")
