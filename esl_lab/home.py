"""Where runs, studies and downloads are kept."""

import os
from pathlib import Path

_ROOT_MARKS = (".esl", "pyproject.toml", "dvc.yaml", ".git")


def project_root() -> Path:
    """The nearest folder, from the working one upwards, that looks like a project; else the working one."""
    here = Path.cwd()
    marked = (folder for folder in (here, *here.parents) if any((folder / m).exists() for m in _ROOT_MARKS))
    return next(marked, here)


def esl_home() -> Path:
    """`ESL_HOME`, or `.esl` at the project's root. It may not exist yet."""
    return Path(os.environ.get("ESL_HOME") or project_root() / ".esl").expanduser().resolve()
