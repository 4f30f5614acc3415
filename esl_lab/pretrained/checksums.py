"""Knowing a file of vectors, or an encoder's folder, by its contents and not by its place."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

import platformdirs

from esl_lab.errors import EslError

# The files of an encoder that are read. Weights are safetensors or, failing those, PyTorch's own format.
DESCRIPTION_PATTERNS = ("*.json", "*.txt", "*.model", "*.codes")
WEIGHT_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")


def cache_folder() -> Path:
    """Where encoded sentences are kept, and the copies of files that a worker was sent."""
    chosen = os.environ.get("ESL_ENCODER_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("esl-lab") / "encoders"


def weight_files(folder: Path) -> list[Path]:
    for pattern in WEIGHT_PATTERNS:
        if found := sorted(folder.glob(pattern)):
            return found
    return []


def files_of(path: Path) -> list[Path]:
    """A file itself, or those files of a folder that an encoder is loaded from."""
    if not path.is_dir():
        return [path]
    described = [file for pattern in DESCRIPTION_PATTERNS for file in sorted(path.glob(pattern))]
    # File managers leave hidden files, such as `._config.json`.
    return [file for file in described + weight_files(path) if file.is_file() and file.name[0] != "."]


def checksum_of(path: Path) -> str:
    """A file's SHA-256, or for a folder that of its files' names and checksums."""
    if path.is_dir():
        listing = "".join(f"{checksum_of(file)} {file.name}\n" for file in files_of(path))
        return hashlib.sha256(listing.encode()).hexdigest()
    try:
        status = path.stat()
        return _file_checksum(path.resolve(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise EslError(f"{path}: {error.strerror}") from error


@lru_cache(maxsize=256)
def _file_checksum(path: Path, stamp: tuple[int, ...]) -> str:
    """The `stamp` makes a changed file be read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def place_of_copy(path: str, checksum: str) -> Path:
    """Where a worker keeps its copy of the driver's file or folder."""
    return cache_folder() / "copies" / checksum / Path(path).name


def find_by_checksum(path: str, checksum: str) -> Path | None:
    """The file or folder with these contents: at `path`, in the working folder, or as a worker's copy."""
    for place in (Path(path).expanduser(), Path(Path(path).name), place_of_copy(path, checksum)):
        if os.access(place, os.R_OK) and checksum_of(place) == checksum:
            return place
    return None
