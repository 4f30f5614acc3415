"""The HTML report: one file that loads nothing else."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

import jinja2

from esl_lab.lab.figures.canvas import Picture
from esl_lab.lab.figures.curves import plot_curves, plot_score_against_time
from esl_lab.lab.reports.markup import Table
from esl_lab.lab.reports.question import TITLE, Answer
from esl_lab.lab.results.frames import curve_table, run_table
from esl_lab.lab.results.systems import Result
from esl_lab.lab.specs.systems import label_of
from esl_lab.lab.studies.sweeps import plot_sweeps

_MOST_LINES = 14
_TEMPLATES_SHOWN = 40


def _pictures(result: Result) -> Iterator[tuple[str, Picture]]:
    """Grids and ablations are drawn as such, and the other systems side by side."""
    systems = [system for system in result.measured if not system.runs[0].point]
    if len(systems) < len(result.measured):
        yield "Sweeps", plot_sweeps([run for system in result.measured for run in system.runs])
        if len(systems) < 2:
            return
    runs = [run for system in systems[:_MOST_LINES] for run in system.runs]
    some = f" (the first {_MOST_LINES} systems)" * (len(systems) > _MOST_LINES)
    if (curves := curve_table(runs))["dev_score"].notna().any():
        yield f"Learning curves{some}", plot_curves(curves)
    if runs:
        yield f"Score against training time{some}", plot_score_against_time(run_table(runs))


def _template_lists(result: Result) -> Iterator[dict]:
    """The conjunctions of each system that has any, outside grids. EFG's are in order of gain."""
    for system in result.measured:
        for family, gains in system.templates.items():
            conjunctions = [(text, gain) for text, gain in gains.items() if " " in text]
            if conjunctions and not system.runs[0].point:
                yield {
                    "title": f"{label_of(*system.key)}: {family}",
                    "count": len(conjunctions),
                    "shown": conjunctions[:_TEMPLATES_SHOWN],
                    "most_gain": max(gain or 0 for _, gain in conjunctions),
                }


def render_page(
    answer: Answer | None,
    papers: Sequence[Table],
    pretrained: Table | None,
    results: Sequence[Result],
    tables: Sequence[Table],
) -> str:
    specs = [
        {
            "table": table,
            "pictures": [(caption, picture.to_svg()) for caption, picture in _pictures(result)],
            "templates": list(_template_lists(result)),
        }
        for result, table in zip(results, tables, strict=True)
    ]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    source = files("esl_lab.lab.reports").joinpath("page.html").read_text(encoding="utf-8")
    page = environment.from_string(source)
    return (
        page.render(question=TITLE, answer=answer, papers=papers, pretrained=pretrained, specs=specs) + "\n"
    )
