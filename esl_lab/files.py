"""Reading text and writing files whole."""

import codecs
import gzip
import io
import os
import re
import shutil
import uuid
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from esl_lab.advice import option
from esl_lab.errors import EslError, EslWarning

PathLike = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_CHUNK_BYTES = 1 << 20
_BYTE_ORDER_MARK = "\ufeff"
_JSON_WITH_TEXT = re.compile(r'\s*\{.*"(text|data)"\s*:\s*"')
_MARK_IN_JSON_STRING = re.compile(_BYTE_ORDER_MARK + r'(?!\{")')


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The text of a plain or gzipped file; see `decode_text`."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise EslError(f"{path}: {error.strerror}") from error
    return decode_text(data, str(path), encoding)


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Plain or gzipped bytes as text, with no byte-order mark and `\\n` ending each line."""
    return "".join(text_chunks(io.BytesIO(data), name, encoding))


def text_chunks(source: Any, name: str, encoding: str | None = None) -> Iterator[str]:
    """The text that `decode_text` would give, piece by piece, from a binary file.

    Give `encoding` only where the user can choose it, as for a corpus. Any other file must be UTF-8.
    """
    source, n_lines = io.BufferedReader(source), 0
    advice = f", or name its encoding, as in {option('encoding', 'latin-1')}" if encoding else ""
    encoding = encoding or "utf-8"
    n_marks, first_marked_line, is_first, has_offsets = 0, 0, True, False
    try:
        "".encode(encoding)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
        if source.peek(4).startswith(_ZIP_MAGIC):
            raise EslError(f"{name} is a spreadsheet or a zip archive. Save it as CSV, or unpack it.")
        read = gzip.GzipFile(fileobj=source).read if source.peek(2).startswith(_GZIP_MAGIC) else source.read
        for data in chain(iter(partial(read, _CHUNK_BYTES), b""), [b""]):
            text = decoder.decode(data, final=not data)
            if is_first and text:
                text, is_first = text.lstrip(_BYTE_ORDER_MARK), False
                has_offsets = bool(_JSON_WITH_TEXT.match(text))
            if has_offsets:
                # The offsets of spans count every character of their text, so a mark stays, as an escape.
                text = _MARK_IN_JSON_STRING.sub(r"\\ufeff", text)
            # Files that were joined carry a mark at each seam, and text from the web may have one in a word.
            if _BYTE_ORDER_MARK in text:
                above = text.count("\n", 0, text.index(_BYTE_ORDER_MARK))
                first_marked_line = first_marked_line or n_lines + above + 1
                n_marks += text.count(_BYTE_ORDER_MARK)
                text = text.replace(_BYTE_ORDER_MARK, "")
            n_lines += text.count("\n")
            yield text
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise EslError(f"{name}: the gzip data is damaged ({error})") from error
    except LookupError as error:
        raise EslError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        n_lines += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise EslError(
            f"{name}, line {n_lines + 1}: not {encoding} text. Save it as UTF-8{advice}."
        ) from error
    if n_marks:
        place = f"{name}, line {first_marked_line}"
        message = f"{place}: a byte-order mark (U+FEFF) inside the file was removed ({n_marks:,} in all)"
        warnings.warn(message, EslWarning, stacklevel=2)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    # A link is written through, and a device such as /dev/null is never replaced.
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise EslError(f"{path} is not a regular file, so it cannot be written whole")
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with unfinished.open("wb") as file:
            if path.exists():
                # This comes before the contents, so that a private file is never open to others.
                shutil.copymode(path, unfinished)
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
