"""A study on disk: an Optuna journal that holds finished trials only, in order."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from optuna.storages.journal import JournalFileBackend, JournalStorage

JOURNAL = "journal.log"


class _AlreadyLocked:
    """Optuna's own lock is a file, which would outlive a killed process."""

    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


@contextmanager
def open_study(folder: Path, name: str, say: Callable[[str], None]) -> Iterator[optuna.Study]:
    """The study in `folder`, for this process alone."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "study.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Another process is tuning {name}. Waiting for it.")
        lock.acquire()
    try:
        with (folder / JOURNAL).open("a+b") as journal:
            # A full disk can leave half a line, which the next line would be joined to.
            journal.seek(0)
            journal.truncate(journal.read().rfind(b"\n") + 1)
        backend = JournalFileBackend(str(folder / JOURNAL), _AlreadyLocked())  # type: ignore[arg-type]
        yield optuna.create_study(
            storage=JournalStorage(backend), study_name=name, direction="maximize", load_if_exists=True
        )
    finally:
        lock.release()
