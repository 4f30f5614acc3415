"""Which software made a run. It is recorded for the reader, and is no part of the run's identity."""

import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

_CHECKOUT = Path(__file__).parents[3]


@cache
def dependency_versions() -> dict[str, str]:
    """The versions of the packages that take part in training and scoring."""
    return {name: version(name) for name in ("numpy", "numba", "scipy", "scikit-learn")}


@cache
def software_versions() -> dict[str, str]:
    """ESL Lab's version, its commit if it runs from a clone, and the versions of the packages beneath it."""
    versions = {"esl-lab": version("esl-lab")}
    if commit := _commit():
        versions["commit"] = commit
    return versions | dependency_versions()


def _commit() -> str | None:
    """It ends in `-dirty` if the package has uncommitted edits. Fresh result files are no such edit."""
    if not (_CHECKOUT / ".git").exists():
        return None
    try:
        commit = _git("rev-parse", "--short=12", "HEAD")
        return f"{commit}-dirty" if _git("status", "--porcelain", "--", "esl_lab") else commit
    except (OSError, subprocess.CalledProcessError):
        return None


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=_CHECKOUT, capture_output=True, text=True, check=True).stdout.strip()
