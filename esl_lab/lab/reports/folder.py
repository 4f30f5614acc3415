"""The files of `reports/`."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from esl_lab.lab.published import published
from esl_lab.lab.reports.markup import GENERATED, Table, markdown_text, to_latex, to_markdown
from esl_lab.lab.reports.page import render_page
from esl_lab.lab.reports.pretrained import pretrained_table
from esl_lab.lab.reports.question import TITLE, Answer, answer
from esl_lab.lab.reports.rows import collect_rows
from esl_lab.lab.reports.tables import paper_table, spec_table
from esl_lab.lab.results.frames import curve_table, with_stopped_runs
from esl_lab.lab.results.systems import Result
from esl_lab.lab.specs.systems import label_of

REPORTS_FOLDER = "reports"
_FOREST_PLOT = "tables/efg_minus_baselines.svg"
_FORMULA_STARTS = tuple("=+-@\t\r")


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.2f}"
    # A spreadsheet would run a name such as `=1+1`.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _csv(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *([*map(_cell, row)] for row in rows)])
    return text.getvalue()


def _curves(results: Sequence[Result]) -> Iterator[tuple[Any, ...]]:
    for result in results:
        table = curve_table(run for system in result.measured for run in system.runs if not run.point)
        means = (
            with_stopped_runs(table, "dev_score").groupby(["label", "epoch"], sort=False)["dev_score"].mean()
        )
        yield from ((result.name, label, epoch, score) for (label, epoch), score in means.items())


def _metrics(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    def name(system: Any) -> str:
        return label_of(*system.key) + " on dev" * (system.part == "dev")

    return {
        result.name: {name(system): round(system.score, 2) for system in result.measured}
        for result in results
    }


def _answer_section(found: Answer) -> str:
    sentences = [f"- {markdown_text(sentence)}\n" for sentence in found.sentences]
    parts = [f"## {TITLE}\n", "".join(sentences), f"![{found.table.title}]({_FOREST_PLOT})\n"]
    parts.append("#" + to_markdown(found.table))
    if table := found.as_published:
        parts.append(f"See also [{table.title}](tables/{table.name}.md).\n")
    return "\n".join(parts)


def _index(found: Answer | None, tables: Sequence[Table], specs: Sequence[Table]) -> str:
    links = [f"- [{markdown_text(table.title)}](specs/{quote(table.name)}.md)" for table in specs]
    sections = [
        f"<!-- {GENERATED} -->\n\n# Results\n",
        "[report.html](report.html) adds curves and templates, and [results.csv](results.csv) lists every "
        "test score. `tables/` and `specs/` hold each table as Markdown and LaTeX.\n",
        *([_answer_section(found)] if found else []),
        *map(to_markdown, tables),
        *(["## Each spec\n\n" + "\n".join(links) + "\n"] if specs else []),
    ]
    return "\n".join(sections)


def report_files(results: Sequence[Result]) -> dict[str, str]:
    """Each file's text, by its path in the folder."""
    rows = collect_rows(results)
    papers = [paper_table(name, layout, rows) for name, layout in published().tables.items()]
    specs = [spec_table(result) for result in results]
    records = [row.to_record() for row in rows.values()]
    found, pretrained = answer(results), pretrained_table(results)
    own = [pretrained] if pretrained else []
    texts = {
        "README.md": _index(found, papers + own, specs),
        "report.html": render_page(found, papers, pretrained, results, specs),
        "results.csv": _csv(list(records[0]), [list(record.values()) for record in records]),
        "curves.csv": _csv(("spec", "system", "epoch", "dev_score"), list(_curves(results))),
        "metrics.json": json.dumps(_metrics(results), indent=1, ensure_ascii=False) + "\n",
    }
    if found:
        texts[_FOREST_PLOT] = f"<!-- {GENERATED} -->\n{found.svg}"
    for folder, tables in (("tables", papers + own + (found.tables if found else [])), ("specs", specs)):
        for table in tables:
            texts[f"{folder}/{table.name}.md"] = f"<!-- {GENERATED} -->\n\n{to_markdown(table)}"
            texts[f"{folder}/{table.name}.tex"] = to_latex(table)
    return texts
