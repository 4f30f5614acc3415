"""The files of a new project, in which `dvc repro` goes from a corpus to a report."""

import json
from importlib.resources import files
from pathlib import Path
from string import Template

from esl_lab.errors import EslError
from esl_lab.files import atomic_write
from esl_lab.lab.projects.pipeline import SPECS_FOLDER
from esl_lab.lab.reports.layout import LAYOUT_FILE
from esl_lab.outputs import check_writable

NOTEBOOKS = ("1_compare_the_systems.ipynb", "2_read_a_model.ipynb")
# Without git, DVC works in any folder, even one that an enclosing repository ignores.
_DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"
_IGNORED = ".esl/\n.*.partial\n.ipynb_checkpoints/\n"


def spec_path(folder: Path, name: str) -> Path:
    """Raises, before any corpus is read, if a project cannot be made in the folder."""
    # The pipeline would pass over a hidden file, or one that looks like tuned settings.
    spec = folder / SPECS_FOLDER / name.lstrip(".").replace(".tuned.", "_tuned.")
    for path in (folder / "dvc.yaml", folder / LAYOUT_FILE, spec):
        if path.exists():
            advice = f"To add a spec to that project, use -o {folder / SPECS_FOLDER / 'NAME.yaml'}."
            raise EslError(f"{path} exists. Choose another folder for the project. {advice}")
        check_writable(path)
    return spec


def write_project(folder: Path, spec: Path) -> None:
    """Everything but the spec. A README, a notebook or a DVC configuration that is already there stays."""
    template = files("esl_lab.lab.projects").joinpath("template")

    def text_of(name: str) -> str:
        return template.joinpath(name).read_text(encoding="utf-8")

    # JSON's strings are YAML's too, so that any name stays text.
    names = {"title": folder.resolve().name, "spec": spec.stem}
    quoted = {key: json.dumps(name, ensure_ascii=False) for key, name in names.items()}
    texts = {
        LAYOUT_FILE: Template(text_of(LAYOUT_FILE)).substitute(quoted),
        "README.md": text_of("README.md"),
        ".gitignore": _IGNORED,
        ".dvcignore": _IGNORED,
        ".dvc/config": _DVC_CONFIG,
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
        **{f"notebooks/{name}": text_of(name) for name in NOTEBOOKS},
        # Under its real name, DVC would take the template for a pipeline of ESL Lab's own repository.
        "dvc.yaml": text_of("pipeline.yaml"),
    }
    for name, text in texts.items():
        if not (folder / name).exists():
            with atomic_write(folder / name) as file:
                file.write(text.encode())
