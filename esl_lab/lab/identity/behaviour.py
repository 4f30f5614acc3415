"""The library's behaviour, as the fingerprints of its probes.

`fingerprints.json` holds them for one state of the source, and is trusted while the source is in that state.
So an installed release runs no probe, and has the same fingerprints on every processor. After an edit, the
probes that a run needs are run on the machine at hand, once.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
import psutil

from esl_lab.files import atomic_write
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.probes import PROBES, probes_for, run_probe
from esl_lab.lab.identity.settings import models_in
from esl_lab.lab.identity.software import dependency_versions

REVISIONS = {"pos": 1, "chunk": 1, "clause": 1, "parse": 1, "coref": 1, "quote": 1, "lemma": 1}
"""Raise a task's number when its results change in a way that small probes cannot see.

A threshold that only a large corpus reaches is one example, and a change to `lab/runs/execution.py` another.
"""

RECORDED_FILE = Path(__file__).with_name("fingerprints.json")
_PACKAGE = Path(__file__).parents[2]
_NOT_THE_LIBRARY = ("cli", "lab", "experiments", "notebooks")
_SOURCE_SUFFIXES = (".py", ".txt", ".toml")


def behaviour_of(task: str, settings: Mapping[str, Any], known: Mapping[str, Any] | None = None) -> str:
    """A hash of how the library trains and scores a model with these resolved settings.

    With `known`, the contents of a file of fingerprints, it is how the library that they describe did.
    """
    models = list(models_in(task, settings))
    names = sorted({name for model in models for name in probes_for(*model)})
    if known is None:
        known = {"fingerprints": fingerprints(names), "revisions": REVISIONS}
    revisions = [known["revisions"].get(own_task) for own_task, _ in models]
    return digest_of([known["fingerprints"].get(name) for name in names], revisions)[:16]


def fingerprints(names: Iterable[str]) -> dict[str, str]:
    """The fingerprints of these probes, for the code that this process runs."""
    source, recorded = source_hash(), _recorded()
    if _was_edited_after_start():
        # This process may hold older code than the disk does, so only running it can tell.
        probed = {name: _probed_here(name, source) for name in names}
    elif source == recorded["source"]:
        return {name: recorded["fingerprints"][name] for name in names}
    else:
        probed = {name: probed_on_this_machine(name, source) for name in names}
    # A near tie may fall the other way on this processor. If the recorded source was seen to give the same
    # outcome here, then nothing has changed.
    return {
        name: recorded["fingerprints"][name] if found == _cached(name, recorded["source"]) else found
        for name, found in probed.items()
    }


def source_hash() -> str:
    """A hash of all that a probe's outcome can depend on: the library's text, and the packages beneath it."""
    digest = hashlib.sha256(json.dumps(dependency_versions()).encode())
    for name, path in _library_files().items():
        digest.update(name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def probed_on_this_machine(name: str, source: str) -> str:
    """A probe's fingerprint, which is kept in the user's cache folder for each state of the source."""
    if found := _cached(name, source):
        return found
    found = _probed_here(name, source)
    if not _was_edited_after_start():
        # A read-only home costs time, not the run.
        with suppress(OSError), atomic_write(_cache_file(name, source)) as file:
            file.write(found.encode())
    return found


def changed_probes() -> list[str]:
    """Run every probe, and name those whose fingerprint is not the recorded one."""
    source, recorded = source_hash(), _recorded()["fingerprints"]
    return [name for name in PROBES if probed_on_this_machine(name, source) != recorded.get(name)]


def record_fingerprints() -> None:
    source = source_hash()
    found = {name: probed_on_this_machine(name, source) for name in PROBES}
    with atomic_write(RECORDED_FILE) as file:
        file.write(json.dumps({"source": source, "fingerprints": found}, indent=1).encode() + b"\n")


def _recorded() -> dict[str, Any]:
    return json.loads(RECORDED_FILE.read_bytes())


def _library_files() -> dict[str, Path]:
    """The library's files and the probes' own, by their names within the package."""
    names = [f"lab/identity/{path.name}" for path in RECORDED_FILE.parent.glob("probe*.py")]
    for folder, subfolders, files in os.walk(_PACKAGE):
        within = Path(folder).relative_to(_PACKAGE).parts
        skipped = ("__pycache__",) if within else ("__pycache__", *_NOT_THE_LIBRARY)
        subfolders[:] = [name for name in subfolders if name not in skipped]
        sources = [name for name in files if name.endswith(_SOURCE_SUFFIXES) and not name.startswith(".")]
        names += ["/".join([*within, name]) for name in sources]
    return {name: _PACKAGE / name for name in sorted(names)}


def _was_edited_after_start() -> bool:
    latest_edit = max(path.stat().st_mtime for path in _library_files().values())
    return latest_edit > psutil.Process().create_time()


@cache
def _probed_here(name: str, source: str) -> str:
    """`source` is only part of the key, so that a notebook that reloads edited modules probes them again."""
    return run_probe(name)


def _cache_file(name: str, source: str) -> Path:
    return platformdirs.user_cache_path("esl-lab") / "fingerprints" / source / name


def _cached(name: str, source: str) -> str | None:
    path = _cache_file(name, source)
    return path.read_text(encoding="ascii") if path.is_file() else None
