"""Reading text and writing files whole."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from esl_lab.errors import EslError

PathLike = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The text of a plain or gzipped file; see `decode_text`."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise EslError(f"{path}: {error.strerror}") from error
    return decode_text(data, str(path), encoding)


def decode_text(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """Plain or gzipped bytes as text, with no byte-order mark and `\\n` ending each line."""
    try:
        text = (gzip.decompress(data) if data.startswith(_GZIP_MAGIC) else data).decode(encoding)
    except (OSError, EOFError, zlib.error) as error:
        raise EslError(f"{name}: the gzip data is damaged ({error})") from error
    except LookupError as error:
        raise EslError(f"unknown encoding {encoding!r}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EslError(
            f"{name}, line {line}: not {encoding} text. Save it as UTF-8, or name its encoding with "
            "--encoding (latin-1 or utf-16, for example)."
        ) from error
    # Concatenated files carry a byte-order mark at each seam.
    text = text.replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
