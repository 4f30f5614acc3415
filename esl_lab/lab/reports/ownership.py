"""Writing a report's files into a folder that may also hold the user's own, or their edits to ours."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.home import esl_home
from esl_lab.lab.reports.markup import GENERATED

MANIFEST = ".manifest.json"
"""A hash of each file as it was written. It lies in the folder, so that a clone has it too."""

_INDEX, _OTHER_INDEX = "README.md", "index.md"


def write_report_files(folder: Path, files: Mapping[str, str | bytes]) -> list[str]:
    """Replace or remove only what an earlier report wrote and nobody has changed, and return any notices.

    Nothing is written if a file of the user's is in the way, since a half-new report would mislead.
    """
    notices = []
    texts = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    has_manifest = (folder / MANIFEST).exists()
    written = _read_manifest(folder) if has_manifest else _marked_files(folder, texts)

    def is_users(name: str) -> bool:
        return (folder / name).exists() and _hash_of(folder / name) != written.get(name)

    if is_users(_INDEX):
        texts[_OTHER_INDEX] = texts.pop(_INDEX)
        notices.append(f"{folder / _INDEX} is your own, so the report's is {_OTHER_INDEX}.")
    if blocked := [
        name for name in texts if is_users(name) and _hash_of(folder / name) != _hash(texts[name])
    ]:
        cause = (
            "has been edited since esl report wrote it"
            if blocked[0] in written
            else "was not written by esl report"
        )
        raise EslError(f"{folder / blocked[0]} {cause}. Move it, or choose a folder with --output.")
    if written and not has_manifest:
        notices.append(
            f"The earlier report is kept in {_copy_aside(folder, list(written))}, in case you had edited it."
        )

    outdated = [name for name in written if name not in texts and not is_users(name)]
    for name, text in texts.items():
        with atomic_write(folder / name) as file:
            file.write(text)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    with atomic_write(folder / MANIFEST) as file:
        hashes = {name: _hash(text) for name, text in sorted(texts.items())}
        file.write(json.dumps(hashes, indent=1, ensure_ascii=False).encode() + b"\n")
    return notices


def _hash(data: bytes) -> str:
    # Git may have given a clone Windows line ends, which are no edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _hash_of(path: Path) -> str:
    return _hash(path.read_bytes())


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        listed = dict(json.loads(read_text(folder / MANIFEST)))
    except (ValueError, TypeError) as error:
        raise EslError(f"{folder / MANIFEST} is damaged ({error}). Restore it, or delete it.") from error
    # A manifest comes with a clone, and must not lead us to remove anything outside the folder.
    return {
        name: found
        for name, found in listed.items()
        if (folder / name).resolve().is_relative_to(folder.resolve())
    }


def _marked_files(folder: Path, texts: Mapping[str, bytes]) -> dict[str, str]:
    """Stands in for the manifest of a report that has none. Its pages say where they came from."""
    paths = [*(folder / name for name in texts), *folder.glob("tables/*.*"), *folder.glob("specs/*.*")]
    paths = [path for path in paths if path.is_file()]
    ours = [path for path in paths if GENERATED.encode() in path.read_bytes()[:200]]
    if ours:
        # CSV, JSON and PDF have no room for the mark.
        ours += [path for path in paths if path.parent == folder and path.suffix in (".csv", ".json")]
        ours += [path for path in paths if path.suffix == ".pdf" and path.parent.name == "figures"]
    return {path.relative_to(folder).as_posix(): _hash_of(path) for path in ours}


def _copy_aside(folder: Path, names: list[str]) -> Path:
    esl_home().mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(prefix="earlier-report-", dir=esl_home()))
    for name in names:
        (copy / name).parent.mkdir(exist_ok=True)
        shutil.copy2(folder / name, copy / name)
    return copy
