"""All that a spec's result depends on, as a small file that a DVC stage can depend on in its turn.

DVC wants a fixed list of paths, but a spec reaches other specs, template files, a corpus that may lie
anywhere, and only some of the source.
"""

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from esl_lab.corpus.catalogue import CORPORA, MissingCorpus
from esl_lab.files import atomic_write, read_text
from esl_lab.lab.results.updating import recipe_of
from esl_lab.lab.runs.jobs import digest_of
from esl_lab.lab.runs.plans import load_splits, plan_jobs
from esl_lab.lab.specs import Spec
from esl_lab.tasks import task_class

MISSING = "missing"
_ROOT = Path(__file__).parents[3]
_TEMPLATES = _ROOT / "esl_lab" / "tasks" / "templates"
_STUDIES = "esl_lab.lab.studies.search"


def _file_of(module: str) -> Path:
    path = _ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _imports(module: str) -> list[str]:
    """The package's modules that this one imports anywhere in its text, and its own package."""
    names = [module.rpartition(".")[0]]
    for node in ast.walk(ast.parse(read_text(_file_of(module)))):
        if isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name for name in names if name.partition(".")[0] == "esl_lab" and _file_of(name).is_file()]


def _tasks_in(settings: Mapping[str, Any], task: str) -> Iterator[tuple[str, Any]]:
    """Each task and method that trains: the system's own, and those of any models that feed it."""
    yield task, settings.get("method")
    for column, link in (settings.get("predicted") or {}).items():
        yield from _tasks_in(link, link.get("task", column))


def reachable_source(spec: Spec, tuning: bool = False) -> list[Path]:
    """The package's files that the spec's runs can reach, with the data files that lie beside its tasks."""
    tasks = {found for system in spec.systems for found in _tasks_in(system.settings, spec.task)}
    modules = [
        plan_jobs.__module__,
        *[_STUDIES] * tuning,
        *(task_class(*found).__module__ for found in tasks),
    ]
    if spec.entry:
        modules.append(f"esl_lab.corpus.catalogue.{CORPORA[spec.entry.name].partition(':')[0]}")
    for module in modules:
        modules += [name for name in dict.fromkeys(_imports(module)) if name not in modules]
    paths = {_file_of(module) for module in modules}
    for folder in {path.parent for path in paths if path.parent.parent == _TEMPLATES.parent}:
        paths |= {path for path in folder.rglob("*.*") if path.suffix not in (".py", ".pyc")}
    paths |= {path for task, _ in tasks for path in _TEMPLATES.glob(f"{task}*.txt")}
    return sorted((path for path in paths if path.is_file() and path.name[0] != "."), key=Path.as_posix)


def corpus_hash(spec: Spec, tuning: bool = False) -> str:
    """Of the contents, which are fetched if need be, or `MISSING`."""
    entry = spec.entry
    try:
        if entry and entry.sources and all(source.url for source in entry.sources):
            for source in entry.sources:
                entry.files(spec.corpus.path).read(source)
            return digest_of([source.sha256 for source in entry.sources])
        splits = load_splits(spec, spec.folds[0])
        parts = [splits.train, splits.dev, *([splits.test] if splits.open_test and not tuning else [])]
        return digest_of([part.fingerprint for part in parts])
    except MissingCorpus:
        return MISSING


def inputs_of(spec: Spec, tuning: bool = False) -> dict[str, str]:
    labels = {"note", "trials", "gold_inputs", *["tune"] * tuning}
    systems = [
        (system.label, recipe_of(spec, system), system.options.model_dump(mode="json", include=labels))
        for system in spec.systems
    ]
    source = [
        (path.relative_to(_ROOT).as_posix(), read_text(path)) for path in reachable_source(spec, tuning)
    ]
    return {
        "spec": digest_of(spec.description, systems),
        "corpus": corpus_hash(spec, tuning),
        "source": digest_of(source),
    }


def write_inputs(folder: Path, specs: Sequence[Spec], tuning: bool = False) -> list[Spec]:
    """Write `NAME.json` for each spec, and return those whose corpus is missing."""
    found = [inputs_of(spec, tuning) for spec in specs]
    for spec, inputs in zip(specs, found, strict=True):
        with atomic_write(folder / f"{spec.path.stem}.json") as file:
            file.write(f"{json.dumps(inputs, indent=1)}\n".encode())
    return [spec for spec, inputs in zip(specs, found, strict=True) if inputs["corpus"] == MISSING]
