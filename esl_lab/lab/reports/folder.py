"""The files of `reports/`."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from esl_lab.errors import EslError
from esl_lab.lab.reports.document import DETAILS, report_of
from esl_lab.lab.reports.latex import latex_document, to_latex
from esl_lab.lab.reports.layout import LAYOUT_FILE
from esl_lab.lab.reports.markdown import markdown_text, to_markdown
from esl_lab.lab.reports.markup import GENERATED, Part, Table, quoted
from esl_lab.lab.reports.page import render_page
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import RESULT_COLUMNS, collect_rows
from esl_lab.lab.reports.scorecard import REPLICATION_COLUMNS, findings
from esl_lab.lab.reports.scorecard_part import summary_table
from esl_lab.lab.results.frames import curve_table, with_stopped_runs
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.specs.systems import label_of

REPORTS_FOLDER = "reports"
_FORMULA_STARTS = tuple("=+-@\t\r")
_MOST_SPECS_IN_INDEX = 5
"""With more, `README.md` only links to their tables."""
_FILES_NOTE = (
    "[report.html](report.html) has everything, with the templates. `tables/` and `specs/` hold each table "
    "as Markdown and LaTeX, `figures/` each plot as PDF, and [results.csv](results.csv) every test score."
)


def _cell(column: str, value: Any) -> Any:
    if isinstance(value, float):
        return quoted(value) if column == "published" else f"{value:.2f}"
    # A spreadsheet would run a name such as `=1+1`.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *(map(_cell, header, row) for row in rows)])
    return text.getvalue()


def _curves(results: Sequence[Result]) -> Iterator[tuple[Any, ...]]:
    for result in results:
        table = curve_table(run for system in result.measured for run in system.runs if not run.point)
        means = (
            with_stopped_runs(table, "dev_score").groupby(["label", "epoch"], sort=False)["dev_score"].mean()
        )
        yield from ((result.name, label, epoch, score) for (label, epoch), score in means.items())


def _metrics(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    def name(system: SystemResult) -> str:
        return label_of(*system.key) + (" on dev" if system.part == "dev" else "")

    return {
        result.name: {name(system): round(system.score, 2) for system in result.measured}
        for result in results
    }


class ReportFiles:
    """A project's report in every format."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._findings = findings(project)
        self._report = report_of(project, self._findings)
        parts = [part for part in self._report.blocks if isinstance(part, Part)]
        self._spec_tables = [table for part in parts if part.name == DETAILS for table in part.tables]
        self._main_parts = [part for part in parts if part.name != DETAILS]
        self.tables: dict[str, Table] = {}
        """Those of `tables/`, by name."""
        summary = [summary_table(project, self._findings)] if self._findings else []
        for table in [*summary, *(table for part in self._main_parts for table in part.tables)]:
            if self.tables.setdefault(table.name, table) is not table:
                raise EslError(f"the report has two tables called {table.name}. Rename one in {LAYOUT_FILE}.")

    def contents(self) -> dict[str, str | bytes]:
        """Each file, by its path in the folder."""
        project = self._project
        rows = collect_rows(project.layout, project.results).values()
        files: dict[str, str | bytes] = {
            "report.html": render_page(self._report),
            "report.tex": latex_document(self._report),
            "results.csv": _csv(RESULT_COLUMNS, (row.to_record().values() for row in rows)),
            "curves.csv": _csv(("spec", "system", "epoch", "dev_score"), _curves(project.results)),
            "metrics.json": json.dumps(_metrics(project.results), indent=1, ensure_ascii=False) + "\n",
        }
        if self._findings:
            records = (finding.to_record().values() for finding in self._findings)
            files["replication.csv"] = _csv(REPLICATION_COLUMNS, records)
        for folder, tables in (("tables", self.tables.values()), ("specs", self._spec_tables)):
            for table in tables:
                files[f"{folder}/{table.name}.md"] = f"<!-- {GENERATED} -->\n\n{to_markdown(table)}"
                files[f"{folder}/{table.name}.tex"] = to_latex(table)
        files |= {f"figures/{plot.name}.pdf": plot.pdf for plot in self._report.plots}
        return files | self._index()

    def _index(self) -> dict[str, str]:
        """`README.md`, and the plots that it shows."""
        shown, links = self._report, ""
        if len(self._spec_tables) > _MOST_SPECS_IN_INDEX:
            shown = replace(shown, blocks=list(self._main_parts))
            links = "\n## Each experiment\n\n" + "".join(
                f"- [{markdown_text(table.title)}](specs/{quote(table.name)}.md)\n"
                for table in self._spec_tables
            )
        text = f"<!-- {GENERATED} -->\n\n{to_markdown(shown, depth=1)}{links}\n{_FILES_NOTE}\n"
        plots = {f"figures/{plot.name}.svg": f"<!-- {GENERATED} -->\n{plot.svg}" for plot in shown.plots}
        return {"README.md": text} | plots
