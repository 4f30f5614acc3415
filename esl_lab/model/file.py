"""The model file: a zip of one JSON document and the `.npy` arrays that it refers to. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from esl_lab.errors import EslError
from esl_lab.files import PathLike, atomic_write
from esl_lab.model.packing import Packing, packed, unpacked
from esl_lab.outputs import check_writable, has_contents
from esl_lab.plugins import PluginMismatch

FORMAT_VERSION = 2
"""Version 2 added what a model remembers of its columns, and packed arrays."""
_DOCUMENT = "model.json"
_ARRAY_KEY, _PACKING_KEY = "$array", "$packing"


def check_model_path(path: Path) -> None:
    """A model may take the place of an earlier model, but never of a corpus or any other file."""
    check_writable(path)
    if has_contents(path) and not _is_model_file(path):
        raise EslError(f"{path} exists, and is not a model. Remove it, or choose another file.")


def _is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _DOCUMENT in archive.namelist()
    except zipfile.BadZipFile:
        return False


def write_model_file(path: PathLike, state: dict[str, Any]) -> None:
    """Write nested JSON values and arrays. The same state gives the same bytes."""
    check_model_path(Path(path))
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def store(array: np.ndarray) -> dict[str, Any]:
            name = f"arrays/{len(archive.filelist)}.npy"
            small, packing = packed(array)
            # Weights would hardly compress, so they are stored as they are, which a bare `ZipInfo` asks for.
            entry = zipfile.ZipInfo(name) if small.dtype.kind == "f" else name
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, small, allow_pickle=False)
            return {_ARRAY_KEY: name, _PACKING_KEY: packing._asdict()}

        document = json.dumps({"format_version": FORMAT_VERSION, **state}, default=store)
        # Unlike `writestr`, `open` gives the member a fixed date.
        with archive.open(_DOCUMENT, "w", force_zip64=True) as member:
            member.write(document.encode())


@contextmanager
def read_model_file(path: PathLike) -> Iterator[dict[str, Any]]:
    """The stored state. A fault in it, found here or while the caller rebuilds the model, names the file."""
    try:
        with zipfile.ZipFile(path) as archive:

            def load(value: dict[str, Any]) -> Any:
                if list(value) not in ([_ARRAY_KEY], [_ARRAY_KEY, _PACKING_KEY]):
                    return value
                with archive.open(value[_ARRAY_KEY]) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    # The checksum is tested only at the member's end.
                    if member.read(1):
                        raise ValueError("an array is longer than it says")
                return unpacked(array, Packing(**value[_PACKING_KEY])) if _PACKING_KEY in value else array

            state = json.loads(archive.read(_DOCUMENT), object_hook=load)
        version = state["format_version"]
        if version in range(1, FORMAT_VERSION + 1):
            yield state
            return
    except PluginMismatch as error:
        raise EslError(f"{path}: {error}") from error
    except OSError as error:
        raise EslError(f"{path}: {error.strerror or error}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise EslError(f"{path} is not a model, or is damaged ({error})") from error
    raise EslError(
        f"{path} has model format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade esl-lab."
    )
