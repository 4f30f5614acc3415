"""`esl report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="Where to write the report. By default, the project's reports/.",
        ),
    ] = None,
) -> None:
    """Rebuild the tables, figures and HTML report from results/ and report.yaml. Nothing is trained."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.files import atomic_write
    from esl_lab.home import project_root
    from esl_lab.lab.reports.embedding import embedded_files
    from esl_lab.lab.reports.folder import REPORTS_FOLDER, ReportFiles
    from esl_lab.lab.reports.ownership import write_report_files
    from esl_lab.lab.reports.project import Project
    from esl_lab.lab.results.file import RESULTS_FOLDER
    from esl_lab.lab.results.freshness import out_of_date_lines

    root = project_root()
    with announcing_compilation():
        project = Project.at(root)
    report, results, folder = ReportFiles(project), project.results, output or root / REPORTS_FOLDER
    # A report that is written elsewhere leaves the project as it is.
    embedded = {} if output else embedded_files(root, project.layout, report.tables)
    notices = write_report_files(folder, report.contents())
    for path, contents in embedded.items():
        with atomic_write(path) as file:
            file.write(contents)
        notices.append(f"The tables in {path} are brought up to date.")
    notices += [line for result in results for line in out_of_date_lines(result)]
    if results and (unused := project.unused_titles()):
        notices.append(f"report.yaml has titles for specs without a result: {', '.join(unused)}.")
    if not results:
        notices.append(
            f"Nothing is measured yet: {root / RESULTS_FOLDER} is empty until `esl run SPEC` fills it."
        )
    print(folder / "report.html")
    for notice in notices:
        print(notice, file=sys.stderr)
