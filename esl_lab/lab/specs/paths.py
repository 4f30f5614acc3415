"""The values in a spec that are paths, which are relative to the file that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.pretrained.keys import kind_of, names_a_path

# Keys whose value, if it is text, is a path. Those of a corpus count only under `corpus`.
PATH_KEYS = {"templates", "file", "language_file"}
_CORPUS_PATH_KEYS = {"path", "train", "dev", "test"}


def with_absolute_paths(values: Mapping[str, Any], folder: Path, within: str = "") -> dict[str, Any]:
    """`within` is the dotted key of the section that holds the values."""
    parent = within.rpartition(".")[2]

    def absolute(path: Any) -> Any:
        return str((folder / Path(path).expanduser()).resolve()) if isinstance(path, str) and path else path

    def pretrained(dotted_key: str, value: Any) -> Any:
        """A grid or a search space has a list of these."""
        if isinstance(value, list):
            return [pretrained(dotted_key, choice) for choice in value]
        if isinstance(value, Mapping):
            return with_absolute_paths(value, folder, dotted_key)
        return absolute(value) if names_a_path(dotted_key, value, folder) else value

    resolved = {}
    for key, value in values.items():
        # A system's name is one step, even if it is `spacy-3.8`.
        dotted_key = f"{within}.SYSTEM" if within == ".systems" else f"{within}.{key}"
        is_path = key.rpartition(".")[2] in PATH_KEYS or (parent == "corpus" and key in _CORPUS_PATH_KEYS)
        if dotted_key == ".corpus" and isinstance(value, list):
            value = [
                with_absolute_paths(one, folder, dotted_key) if isinstance(one, Mapping) else one
                for one in value
            ]
        elif dotted_key == ".corpus.with" and isinstance(value, Mapping):
            # A listed corpus holds keys of the top level.
            value = with_absolute_paths(value, folder)
        elif kind_of(dotted_key):
            value = pretrained(dotted_key, value)
        elif isinstance(value, Mapping):
            value = with_absolute_paths(value, folder, dotted_key)
        elif key == "predictions" and within.split(".")[-2:-1] == ["systems"]:
            value = [absolute(path) for path in value] if isinstance(value, list) else absolute(value)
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


def with_relative_paths(values: Mapping[str, Any], folder: Path, within: str = "") -> dict[str, Any]:
    """Model settings with their files named as a spec in `folder` would name them."""
    relative = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            value = with_relative_paths(value, folder, f"{within}.{key}")
        elif names_a_path(f"{within}.{key}", value):
            # Without its dot, a folder that is missing would be looked for on the Hub.
            value = relative_path(value, folder)
            if kind_of(f"{within}.{key}") == "encoder" and not value.startswith("../"):
                value = f"./{value}"
        elif key.rpartition(".")[2] in PATH_KEYS and isinstance(value, str):
            value = relative_path(value, folder)
        relative[key] = value
    return relative
