"""Giving a worker a copy of an encoder or a file of vectors, so that it needs no shared disk or network.

These files are too large to travel with every job. Each is sent once, to a worker that lacks it.
"""

import shutil
import uuid
from functools import partial
from pathlib import Path
from typing import Any

from esl_lab.errors import EslError
from esl_lab.lab.identity.pretrained import Pretrained, short_name
from esl_lab.pretrained.checkpoints import is_at_hand, whole_folder
from esl_lab.pretrained.checksums import files_of, find_by_checksum, place_of_copy
from esl_lab.pretrained.settings import EncoderSettings
from esl_lab.pretrained.word_vectors import vector_file_of

_BYTES_AT_ONCE = 1 << 25


def is_here(wanted: Pretrained) -> bool:
    """Whether this machine has the very contents that pinned settings name."""
    if isinstance(wanted, EncoderSettings):
        return is_at_hand(wanted.name, str(wanted.revision))
    return find_by_checksum(wanted.file, str(wanted.checksum)) is not None


def send_copy(client: Any, worker: str, wanted: Pretrained) -> None:
    """Copy the driver's file or folder to a Dask worker's cache, unless that has it by now."""

    def on_worker(function: Any, *arguments: Any) -> Any:
        return client.run(function, *arguments, workers=[worker])[worker]

    if on_worker(is_here, wanted):
        return
    if isinstance(wanted, EncoderSettings):
        path = whole_folder(wanted.name, str(wanted.revision))
    else:
        path = vector_file_of(wanted)
    transfer = uuid.uuid4().hex
    for file in files_of(path):
        name = file.name if path.is_dir() else ""
        # An empty file counts in a folder's checksum too.
        on_worker(_append, wanted, transfer, name, b"")
        with file.open("rb") as source:
            for data in iter(partial(source.read, _BYTES_AT_ONCE), b""):
                on_worker(_append, wanted, transfer, name, data)
    if not on_worker(_finish, wanted, transfer):
        raise EslError(f"{short_name(wanted)} changed while it was sent to a worker")


def _place(wanted: Pretrained) -> Path:
    if isinstance(wanted, EncoderSettings):
        return place_of_copy(wanted.name, str(wanted.revision))
    return place_of_copy(wanted.file, str(wanted.checksum))


def _append(wanted: Pretrained, transfer: str, name: str, data: bytes) -> None:
    """`name` is that of a file within a folder, and is empty for a file of vectors."""
    path = _place(wanted).with_name(f".{transfer}.partial") / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


def _finish(wanted: Pretrained, transfer: str) -> bool:
    """The copy takes its name only now that it is whole, and replaces any damaged one."""
    place = _place(wanted)
    if place.is_dir():
        shutil.rmtree(place)
    place.with_name(f".{transfer}.partial").replace(place)
    return is_here(wanted)
