"""Files that users name for our output. A slip of the hand there must not cost them a corpus."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

from esl_lab.errors import EslError
from esl_lab.files import atomic_write


def check_writable(path: Path) -> None:
    """Raise now what writing `path` would raise only after all the work."""
    if path.exists() and not path.is_file():
        raise EslError(f"{path} is a folder or a device. Give the name of a file.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise EslError(f"{path} cannot be written, because {folder} is not a writable folder")


def has_contents(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def write_output(path: Path, pieces: Iterable[str]) -> None:
    """Write text, whole or not at all. It replaces only an earlier output that nobody has changed.

    Predictions look just like a corpus, so the hash of each output is noted in the user's state folder.
    """
    check_writable(path)
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    receipt = platformdirs.user_state_path("esl-lab") / "outputs" / name
    if has_contents(path) and not (receipt.is_file() and receipt.read_bytes() == _hash_of(path)):
        raise EslError(
            f"{path} exists, and is not an unchanged output of esl. Remove it, or choose another file."
        )
    with atomic_write(path) as file:
        file.writelines(piece.encode() for piece in pieces)
    # Without a writable home there is no receipt, and the next call refuses to replace this file.
    with suppress(OSError), atomic_write(receipt) as file:
        file.write(_hash_of(path))


def _hash_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
