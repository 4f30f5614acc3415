"""What a pipeline did to each row, found by setting the result files against a note taken at its start."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.home import esl_home
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.results.file import read_result
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.results.updating import result_path
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.systems import label_of

_RERAN, _KEPT, _NOT_RUN, _STALE = _OUTCOMES = (
    "Reran",
    "Kept as stored, for lack of a corpus",
    "Not run, for lack of a corpus",
    "Still missing or out of date",
)


def _note_path(folder: Path) -> Path:
    """A pipeline is known by the folder of its hashes. The note is no output, so DVC never sees it."""
    return esl_home() / "pipelines" / f"{digest_of(str(folder.resolve()))[:16]}.json"


def _systems_in(path: Path) -> dict[str, SystemResult]:
    systems = read_result(path).systems if path.exists() else []
    return {label_of(*system.key): system for system in systems if not system.cited}


def _stamp(system: SystemResult) -> str:
    """A run that is repeated may give the same score, but takes another time."""
    return digest_of([(str(run.identity), run.score, run.train_seconds) for run in system.runs])


def note_start(folder: Path, specs: Sequence[Spec], missing: Sequence[Spec]) -> None:
    """`missing` are those of the specs whose corpus cannot be had."""
    note = [
        {
            "result": str(result_path(spec)),
            "missing": spec.corpus_name if any(spec is other for other in missing) else "",
            "stamps": {label: _stamp(system) for label, system in _systems_in(result_path(spec)).items()},
        }
        for spec in specs
    ]
    with atomic_write(_note_path(folder)) as file:
        file.write(json.dumps(note).encode())


def pipeline_summary(folder: Path) -> str:
    if not _note_path(folder).exists():
        raise EslError(f"no pipeline has started here with `esl inputs {folder}`. Run: dvc repro")
    lines: dict[str, list[str]] = defaultdict(list)
    n_unchanged = 0
    for start in json.loads(read_text(_note_path(folder))):
        path, labels = Path(start["result"]), defaultdict(list)
        for label, system in _systems_in(path).items():
            if start["missing"]:
                labels[_KEPT if system.runs else _NOT_RUN].append(label)
            elif system.out_of_date or not system.runs:
                labels[_STALE].append(label)
            elif _stamp(system) != start["stamps"].get(label):
                labels[_RERAN].append(label)
            else:
                n_unchanged += 1
        corpus = f" (needs {start['missing']})" if start["missing"] else ""
        for outcome, own in labels.items():
            lines[outcome].append(f"  {path.stem}{corpus}: {'; '.join(own)}")
    paragraphs = [
        "\n".join([f"{outcome}:", *lines[outcome]]) if lines[outcome] else f"{outcome}: none."
        for outcome in _OUTCOMES
        if lines[outcome] or outcome in (_RERAN, _KEPT)
    ]
    return "\n".join([*paragraphs, f"Rows that were up to date: {n_unchanged}."])
