"""The spec that holds each system's best settings."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.home import esl_home
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.keys import assign, split_key
from esl_lab.lab.specs.paths import PATH_KEYS, relative_path
from esl_lab.lab.specs.sections import SpecKeys, SystemKeys
from esl_lab.lab.specs.yaml_text import dump_yaml, parse_yaml
from esl_lab.lab.studies.tuning import StudyResult

_HEADER = "# Written by `esl tune`: the settings that scored best on development data."


def _has_other_corpus(spec: Spec) -> bool:
    return any(split_key(key)[0] == "corpus" and key != "corpus.path" for key in spec.overrides)


def tuned_path(spec: Spec, output: Path | None = None) -> Path:
    """Beside the spec, or in the working folder for a built-in one. It never replaces a user's own file."""
    # What won on another corpus must not replace the settings that the spec takes up.
    stem = f"{spec.path.stem}.{Path(spec.corpus_name).stem}" if _has_other_corpus(spec) else spec.path.stem
    path = output or (Path() if spec.is_builtin else spec.path.parent) / f"{stem}.tuned.yaml"
    if path.resolve() in [Path(layer.name).resolve() for layer in spec.layers if layer.text]:
        raise EslError(f"{path} is part of the spec that is being tuned. Choose another file with -o.")
    if path.exists() and not read_text(path).startswith(_HEADER):
        raise EslError(f"{path} exists, and `esl tune` did not write it. Choose another file with -o.")
    return path


def _system_settings(spec: Spec, study: StudyResult, folder: Path) -> dict[str, Any]:
    """What won, with the model settings that `--set` fixed while it did."""
    system, values = study.system, {}
    for key, value in spec.overrides.items():
        key = key.removeprefix(f"systems.{system.key}.")
        if split_key(key)[0] not in (*SpecKeys.model_fields, *SystemKeys.model_fields, "seed") and system.has(
            key
        ):
            values[key] = value
    # Trial 0's null may stand for a default, such as a window, that cannot be written so.
    best = study.best
    values |= {k: v for k, v in best.user_attrs["settings"].items() if best.number or v is not None}
    settings: dict[str, Any] = {}
    if any(key.startswith("basic_features.") for key in values):
        settings["basic_features"] = system.settings.get("basic_features") or {}
    for key, value in values.items():
        is_path = split_key(key)[-1] in PATH_KEYS and isinstance(value, str)
        settings = assign(settings, key, relative_path(value, folder) if is_path else value)
    return settings | {"trials": len(study.trials)}


def write_tuned_spec(spec: Spec, study: StudyResult, path: Path) -> None:
    """Set one system's entry, and keep those that other studies of the same spec wrote."""
    head: dict[str, Any] = {
        "extends": spec.path.stem if spec.is_builtin else relative_path(spec.path, path.parent)
    }
    if _has_other_corpus(spec):
        corpus = spec.corpus.model_dump(exclude_defaults=True)
        head["corpus"] = {
            k: v if k in ("name", "encoding") else relative_path(v, path.parent) for k, v in corpus.items()
        }
    with FileLock(esl_home() / "tuned.lock"):
        earlier = parse_yaml(read_text(path), str(path)) if path.exists() else {}
        same_spec = all(earlier.get(key) == head.get(key) for key in ("extends", "corpus"))
        known = {key for layer in spec.layers for key in layer.values.get("systems") or ()}
        systems = {key: own for key, own in earlier.get("systems", {}).items() if same_spec and key in known}
        systems[study.system.key] = _system_settings(spec, study, path.parent)
        with atomic_write(path) as file:
            file.write(f"{_HEADER}\n{dump_yaml(head | {'systems': systems})}".encode())
