"""`esl status`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    pipeline: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Instead, say which rows have been rerun since `esl inputs FOLDER`."),
    ] = None,
) -> None:
    """Name the systems in results/ that are out of date, and what has changed. No spec is trained."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.home import project_root
    from esl_lab.lab.projects.summary import pipeline_summary
    from esl_lab.lab.results.freshness import current_results, out_of_date_lines

    if pipeline:
        print(pipeline_summary(pipeline))
        return
    with announcing_compilation():
        results = current_results(project_root())
    lines = [line for result in results for line in out_of_date_lines(result)]
    print("\n".join(lines) or "No result is known to be out of date.")
