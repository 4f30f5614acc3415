"""`esl report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="By default, the project's reports/.")
    ] = None,
) -> None:
    """Rebuild the tables and the HTML report from the files in results/. Nothing is trained."""
    from esl_lab.home import project_root
    from esl_lab.lab.reports.folder import write_reports
    from esl_lab.lab.results.file import RESULTS_FOLDER

    print(write_reports(project_root(), output) / "report.html")
    if not any((results := project_root() / RESULTS_FOLDER).glob("*.json")):
        print(f"Nothing is measured yet: {results} is empty until `esl run SPEC` fills it.", file=sys.stderr)
