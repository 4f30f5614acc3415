"""Finding a corpus's files: in the mirror, in the cache, or at their address."""

import gzip
import hashlib
import io
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from esl_lab.advice import in_python, offers, option
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import atomic_write, decode_text
from esl_lab.home import esl_home

_TIMEOUT_SECONDS = 15
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


class MissingCorpus(EslError):
    """A corpus is neither on this machine nor to be downloaded. The message says how to supply it."""


_is_offline = ContextVar("is_offline", default=False)


def is_offline() -> bool:
    return _is_offline.get()


@contextmanager
def offline() -> Iterator[None]:
    """Meanwhile, a corpus that is not on this machine is missing, and is not downloaded."""
    token = _is_offline.set(True)
    try:
        yield
    finally:
        _is_offline.reset(token)


@dataclass(frozen=True)
class Source:
    """One file, kept as `name` or gzipped as `name.gz`. `sha256` is that of its uncompressed contents."""

    name: str
    url: str | None
    sha256: str
    folder: str | None = field(default=None, kw_only=True)
    """For a file that several corpora read: the folder in the mirror and the cache that keeps it for all."""

    def unpack(self, data: bytes) -> Any:
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data

    def checksum(self, contents: Any) -> str:
        return hashlib.sha256(contents).hexdigest()


@dataclass(frozen=True)
class Archive(Source):
    """A zip or tar file. It is read in memory and never extracted.

    Its contents are the files whose path ends in a match of the regular expression `members`, each known
    by that match. So `sha256` holds for any repacking, under any top folder.
    """

    members: str

    def unpack(self, data: bytes) -> dict[str, bytes]:
        wanted = re.compile(f"(?:^|/)({self.members})$").search
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                found = {match[1]: zipped.read(name) for name in zipped.namelist() if (match := wanted(name))}
        else:
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                found = {
                    match[1]: file.read()
                    for member in tar
                    if member.isfile()
                    and (match := wanted(member.name))
                    and (file := tar.extractfile(member))
                }
        return dict(sorted(found.items()))

    def checksum(self, contents: dict[str, bytes]) -> str:
        listing = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in contents.items())
        return hashlib.sha256(listing.encode()).hexdigest()


@dataclass(frozen=True)
class Files:
    """The files of one corpus: in `path` if the user gave one, else in the mirror or the cache."""

    folder: str
    path: Path | None = None
    supply: str = ""

    @property
    def cache(self) -> Path:
        return esl_home() / "data" / self.folder

    @property
    def folders(self) -> list[Path]:
        """In the order in which they are searched."""
        if self.path is not None:
            return [self.path]
        mirror = os.environ.get("ESL_DATA_MIRROR")
        return [Path(mirror).expanduser() / self.folder, self.cache] if mirror else [self.cache]

    def find(self, pattern: str) -> list[Path]:
        """For files that the user supplies: what matches a glob, in the first folder where anything does."""
        return next((found for folder in self.folders if (found := sorted(folder.glob(pattern)))), [])

    def missing(self) -> MissingCorpus:
        """The error to raise when `find` finds nothing."""
        if self.path is not None:
            return MissingCorpus(f"{self.path} does not hold the corpus {self.folder}. {self.supply}")
        setting = "path" if offers("path") or in_python() else "corpus.path"
        return MissingCorpus(
            f"the corpus {self.folder} cannot be downloaded. {self.supply} Put the files in {self.cache}, "
            f"or name their folder with {option(setting, 'FOLDER')}."
        )

    def keeper_of(self, source: Source) -> "Files":
        """These files, or those of the corpus that shares the source, unless there is a copy among these."""
        if source.folder in (None, self.folder) or self.copies(source):
            return self
        return Files(str(source.folder))

    def copies(self, source: Source) -> list[Path]:
        """Where a file of that name is. Its contents are not checked."""
        paths = (folder / name for folder in self.folders for name in (source.name, f"{source.name}.gz"))
        return [path for path in paths if path.is_file()]

    def read(self, source: Source) -> Any:
        """The checked contents: bytes, or for an `Archive` each member's name and bytes, in name order."""
        if (keeper := self.keeper_of(source)) is not self:
            return keeper.read(source)
        copies = self.copies(source)
        for path in copies:
            if (contents := _checked(source, path.read_bytes())) is not None:
                return contents
        damaged = "".join(f"{path} does not have the catalogued contents. " for path in copies)
        if source.url is None:
            raise EslError(damaged.strip()) if damaged else self.missing()
        if self.path is not None or _is_offline.get():
            target = self.folders[-1] / source.name
            raise MissingCorpus(f"{damaged}Download {source.url} and save it as {target}")
        return self._download(source, damaged)

    def corpus(self, source: Source, columns: Sequence[str] | None = None) -> Corpus:
        """A source that is one column file or treebank."""
        return corpus_of(self.read(source), f"{self.folder}/{source.name}", columns)

    def _download(self, source: Source, damaged: str) -> Any:
        import requests

        target = self.cache / source.name
        print(f"{damaged}Downloading {source.url}", file=sys.stderr)
        try:
            response = requests.get(str(source.url), timeout=_TIMEOUT_SECONDS)
            response.raise_for_status()
        except requests.RequestException as error:
            cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
        else:
            if (contents := _checked(source, response.content)) is not None:
                with atomic_write(target) as file:
                    file.write(response.content)
                return contents
            cause = "what came does not have the catalogued checksum"
        raise MissingCorpus(
            f"{damaged}{self.folder} needs {source.name}, and the download failed ({cause}). "
            f"Get {source.url} and save it as {target}"
        )


def _checked(source: Source, data: bytes) -> Any:
    try:
        contents = source.unpack(data)
    except _DAMAGED:
        return None
    return contents if source.checksum(contents) == source.sha256 else None


def corpus_of(data: bytes, name: str, columns: Sequence[str] | None = None) -> Corpus:
    corpus = parse_corpus(decode_text(data, name), name)
    return corpus.renamed(columns) if columns else corpus
