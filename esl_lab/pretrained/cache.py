"""Sentences' vectors on disk, shared by all of a user's processes, under hashes of their text."""

import math
import os
import shutil
import sqlite3
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from esl_lab.errors import EslError, EslWarning
from esl_lab.pretrained.checksums import cache_folder

_DEFAULT_GIGABYTES = 10
_BYTES_LEFT_FREE = 1e9
_WAIT_SECONDS = 60
_DROP_OLDEST = "DELETE FROM sentences WHERE rowid = (SELECT min(rowid) FROM sentences)"


def _most_bytes() -> float:
    text = os.environ.get("ESL_ENCODER_CACHE_GB") or str(_DEFAULT_GIGABYTES)
    try:
        gigabytes = float(text)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes >= 0:
        raise EslError(f"ESL_ENCODER_CACHE_GB must be a number of gigabytes, not {text!r}")
    return gigabytes * 1e9


class SentenceCache:
    """A table of keys and vectors. A row without vectors is a claim: some process began on that sentence.

    Each operation opens the file anew, so that it may be deleted at any time. A cache that cannot be used
    costs time, and never the run.
    """

    def __init__(self) -> None:
        self._path = cache_folder() / "sentences.sqlite"
        self._most_bytes = _most_bytes()
        self._has_warned = False

    def fetch(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The vectors of those sentences that are stored."""
        found: dict[bytes, bytes] = {}

        def read(database: sqlite3.Connection) -> None:
            query = "SELECT key, vectors FROM sentences WHERE key = ? AND vectors IS NOT NULL"
            for key in keys:
                found.update(database.execute(query, (key,)))

        self._transact("DEFERRED", read)
        return found

    def claim(self, keys: Sequence[bytes]) -> set[bytes]:
        """Tell other processes that these are being encoded, and return those that one claimed earlier."""
        taken = set()

        def insert(database: sqlite3.Connection) -> None:
            for key in keys:
                if database.execute("INSERT OR IGNORE INTO sentences VALUES (?, NULL)", (key,)).rowcount == 0:
                    taken.add(key)

        self._transact("IMMEDIATE", insert)
        return taken

    def store(self, vectors: Mapping[bytes, bytes]) -> None:
        """Add sentences. The oldest make way once the cache is at its limit, or the disk is nearly full."""

        def write(database: sqlite3.Connection) -> None:
            room = self._path.stat().st_size + shutil.disk_usage(self._path).free - _BYTES_LEFT_FREE
            database.executemany("INSERT OR REPLACE INTO sentences VALUES (?, ?)", vectors.items())
            while _bytes_in_use(database) > min(self._most_bytes, room):
                if database.execute(_DROP_OLDEST).rowcount == 0:
                    break

        self._transact("IMMEDIATE", write)

    def _transact(self, mode: str, work: Callable[[sqlite3.Connection], None]) -> None:
        if self._most_bytes == 0:
            return
        try:
            # Vectors give away much of their text, so they are for this user alone.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)) as database:
                if self._path.stat().st_size == 0:
                    self._path.chmod(0o600)
                    # The file then shrinks when rows are dropped.
                    database.execute("PRAGMA auto_vacuum = FULL")
                database.execute("CREATE TABLE IF NOT EXISTS sentences (key BLOB UNIQUE, vectors BLOB)")
                database.execute(f"BEGIN {mode}")
                work(database)
                database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            if not self._has_warned:
                self._has_warned = True
                advice = "Delete it, or set ESL_ENCODER_CACHE to another folder."
                message = f"the encoders' cache {self._path} cannot be used ({error}). {advice}"
                warnings.warn(message, EslWarning, stacklevel=2)


def _bytes_in_use(database: sqlite3.Connection) -> int:
    def pragma(name: str) -> int:
        return database.execute(f"PRAGMA {name}").fetchone()[0]

    return (pragma("page_count") - pragma("freelist_count")) * pragma("page_size")
