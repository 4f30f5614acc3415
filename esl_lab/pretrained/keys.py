"""Which of a spec's keys name an encoder or a file of vectors, however they are nested or dotted."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from esl_lab.pretrained.checkpoints import is_folder

# The keys of these sections are the user's own names, which may well be `encoder` or `vectors`.
_NAMED_BY_USERS = ("systems", "lexicons", "predicted", "basic_features", "markers")


def kind_of(dotted_key: str) -> str | None:
    """It is "encoder" or "vectors" for those keys, and for `encoder.name` and `vectors.file`."""
    steps = dotted_key.split(".")
    if steps[-2:] in (["encoder", "name"], ["vectors", "file"]):
        steps.pop()
    if steps[-1] in ("encoder", "vectors") and not set(steps[-2:-1]) & set(_NAMED_BY_USERS):
        return steps[-1]
    return None


def names_a_path(dotted_key: str, value: Any, folder: Path = Path()) -> bool:
    """Whether a value is a file of vectors or an encoder's folder, as seen from `folder`."""
    kind = kind_of(dotted_key)
    if kind is None or not (isinstance(value, str) and value):
        return False
    return kind == "vectors" or is_folder(value, within=folder)


def paths_in(values: Mapping[str, Any], parent: str = "") -> Iterator[Path]:
    """The files of vectors and the encoders' folders that some settings name."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from paths_in(value, f"{parent}.{key}")
        elif names_a_path(f"{parent}.{key}", value):
            yield Path(value)
