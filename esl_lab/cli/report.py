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
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.home import project_root
    from esl_lab.lab.reports.folder import REPORTS_FOLDER, report_files
    from esl_lab.lab.reports.ownership import write_report_files
    from esl_lab.lab.results.file import RESULTS_FOLDER
    from esl_lab.lab.results.freshness import current_results, out_of_date_lines

    root = project_root()
    with announcing_compilation():
        results = current_results(root)
    folder = output or root / REPORTS_FOLDER
    notices = write_report_files(folder, report_files(results))
    notices += [line for result in results for line in out_of_date_lines(result)]
    if not results:
        notices.append(
            f"Nothing is measured yet: {root / RESULTS_FOLDER} is empty until `esl run SPEC` fills it."
        )
    print(folder / "report.html")
    for notice in notices:
        print(notice, file=sys.stderr)
