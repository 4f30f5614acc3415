"""The values in a spec that are paths, which are relative to the file that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Keys whose value, if it is text, is a path. Those of a corpus count only under `corpus`.
PATH_KEYS = {"templates", "file", "language_file"}
_CORPUS_PATH_KEYS = {"path", "train", "dev", "test"}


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


def with_relative_paths(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Model settings with their files named as a spec in `folder` would name them."""
    relative = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            value = with_relative_paths(value, folder)
        elif key.rpartition(".")[2] in PATH_KEYS and isinstance(value, str):
            value = relative_path(value, folder)
        relative[key] = value
    return relative
