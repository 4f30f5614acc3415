"""What the package carries of the two papers: their figures, and our stored results."""

from functools import cache
from pathlib import Path

from esl_lab.lab.reports.layout import PAPERS_FILE, Layout, read_layout
from esl_lab.lab.results.file import RESULTS_FOLDER, read_result
from esl_lab.lab.results.systems import Result


@cache
def published() -> Layout:
    return read_layout(PAPERS_FILE)


def specs_of_the_papers() -> list[str]:
    return published().replicating_specs


def stored_results() -> list[Result]:
    """The result files of ESL Lab's own repository, which a wheel carries inside the package."""
    package = Path(__file__).parents[1]
    root = package if (package / RESULTS_FOLDER).is_dir() else package.parent
    return [read_result(path) for path in sorted((root / RESULTS_FOLDER).glob("*.json"))]
