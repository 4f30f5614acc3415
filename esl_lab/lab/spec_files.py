"""Spec files: finding, reading and stacking them, and saying which line holds a key."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.files import PathLike, read_text
from esl_lab.validation import merge

MAX_SPEC_CHARACTERS = 500_000
MAX_SPEC_VALUES = 100_000
# Keys whose value, if it is text, is a path. Those of a corpus count only under `corpus`.
PATH_KEYS = {"templates", "file", "language_file"}
_CORPUS_PATH_KEYS = {"path", "train", "dev", "test"}


@dataclass(frozen=True)
class Layer:
    """One file of a spec, or its `--set` options."""

    name: str
    values: dict[str, Any]
    text: str = ""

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
    package = Path(__file__).parents[1]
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


def read_layers(path: Path, tuned: bool = True) -> list[Layer]:
    """The file and those that it extends, the most basic first, each followed by its `tuned` settings."""
    layers: list[Layer] = []
    seen: list[Path] = []
    while path.resolve() not in seen:
        seen.append(path.resolve())
        layers.insert(0, _read_layer(path))
        wants_tuned = layers[0].values.pop("tuned", False)
        if not isinstance(wants_tuned, bool):
            raise EslError(f"{layers[0].place(['tuned'])}: tuned: give true or false, not {wants_tuned!r}")
        best = path.with_suffix(".tuned.yaml")
        if tuned and wants_tuned and best.exists() and best.resolve() not in seen:
            layers.insert(1, _read_layer(best))
            layers[1].values.pop("extends", None)
        if (base := layers[0].values.pop("extends", None)) is None:
            return layers
        try:
            path = find_spec(str(base), path.parent)
        except EslError as error:
            raise EslError(f"{layers[0].place(['extends'])}: extends: {error}") from None
    raise EslError(f"{layers[0].place(['extends'])}: extends: {path} ends up extending itself")


def parse_yaml(text: str, name: str) -> Any:
    """YAML 1.2, so that `1e-3` is a number and `no` a string, as plain JSON values."""
    if len(text) > MAX_SPEC_CHARACTERS:
        raise EslError(f"{name} is over the limit of {MAX_SPEC_CHARACTERS:,} characters for a spec")
    try:
        return _plain(YAML(typ="safe", pure=True).load(text), iter(range(MAX_SPEC_VALUES)))
    except (RecursionError, StopIteration):
        raise EslError(f"{name} is nested too deeply, or has over {MAX_SPEC_VALUES:,} values") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).split("\n")[0]
        hint = " Indent with spaces, not tabs." if "'\\t'" in problem else ""
        raise EslError(f"{name}{f', line {mark.line + 1}' if mark else ''}: {problem}.{hint}") from None


def _plain(value: Any, budget: Iterator[int]) -> Any:
    """Aliases are spelt out, so `budget` bounds what a small file can grow into."""
    next(budget)
    if isinstance(value, dict):
        return {str(key): _plain(inner, budget) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, budget) for inner in value]
    return value if isinstance(value, bool | int | float | None) else str(value)


def dump_yaml(values: Any) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = None, 1000
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda data: True
    text = io.StringIO()
    yaml.dump(values, text)
    return text.getvalue()


def with_absolute_paths(values: Mapping[str, Any], folder: Path, parent: str = "") -> dict[str, Any]:
    def absolute(path: Any) -> Any:
        return str((folder / Path(path).expanduser()).resolve()) if isinstance(path, str) and path else path

    resolved = {}
    for key, value in values.items():
        is_path = key.rpartition(".")[2] in PATH_KEYS or (parent == "corpus" and key in _CORPUS_PATH_KEYS)
        if isinstance(value, Mapping):
            value = with_absolute_paths(value, folder, key)
        elif is_path and isinstance(value, list) and parent in ("corpus", "grid", "space"):
            value = [absolute(path) for path in value]
        elif is_path:
            value = absolute(value)
        resolved[key] = value
    return resolved


def relative_path(path: Any, folder: Path) -> Any:
    """A path, or a list of them, as a spec in `folder` would write it."""
    if isinstance(path, list):
        return [relative_path(one, folder) for one in path]
    return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()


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
        overrides[key] = with_absolute_paths({last: value}, Path(), "".join(parents[-1:]))[last]
    return overrides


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
