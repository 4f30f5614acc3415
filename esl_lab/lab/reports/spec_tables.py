"""The table of all that one spec measured."""

from statistics import fmean

from esl_lab.lab.reports.markup import Cells, Table, number, p_text, quoted, seconds_text
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import OWN_DATA, Row, own_figure
from esl_lab.lab.reports.tables import SPREAD_NOTE, UNADJUSTED_NOTE, row_notes, run_command, shown_score
from esl_lab.lab.results.contrasts import Contrast, contrasts
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import PARTS, UD_FIGURES

_DETAILS = {
    "las": "LAS",
    "uas_with_punctuation": "UAS, all tokens",
    "las_with_punctuation": "LAS, all tokens",
}
"""The scorers' other figures that a spec's table shows, where its task has them."""
_PART_NAMES = {"train": "training", "dev": "development", "test": "test"}
_CONDITIONS = ("Runs", "Trials", "Sentences", "Gold inputs", "Pretrained")
"""Columns that become a note if every row has the same value, which keeps the table narrow."""


def _score_cells(system: SystemResult, row: Row, metric: str) -> Cells:
    cells = {(metric, _PART_NAMES[part]): system.score_text(part) if row.parts else "" for part in PARTS}
    if not row.is_on_development_data:
        cells[metric, _PART_NAMES["dev" if system.dev_only else "test"]] = shown_score(row)
    figure = row.entry.published if row.entry and not row.is_on_development_data else None
    cells[metric, "published"] = quoted(figure.score if figure else None)
    return cells


def _detail_cells(result: Result, system: SystemResult) -> Cells:
    details = _DETAILS if result.is_catalogued else _DETAILS | UD_FIGURES
    return {("", heading): number(system.detail(name)) for name, heading in details.items()}


def _test_cells(project: Project, found: Contrast | None) -> Cells:
    texts = ["", "", "", ""]
    if found:
        difference, reference = found.difference, found.reference
        verdict = difference.verdict_text(project.layout.margin(reference.metric))
        texts = [project.layout.name(*reference.key), difference.interval_text, p_text(difference.p_value)]
        texts.append(verdict)
    headings = ("against", "difference", "p", "verdict")
    return {("Paired test", heading): text for heading, text in zip(headings, texts, strict=True)}


def _condition_cells(row: Row) -> Cells:
    texts = dict.fromkeys(("Templates", "Seconds", *_CONDITIONS), "")
    if system := row.trained:
        texts |= {
            "Templates": f"{system.n_templates:,}",
            "Seconds": seconds_text(system.train_seconds),
            "Runs": str(len(system.runs)),
            "Trials": str(system.trials),
            "Sentences": f"{fmean(run.n_train for run in system.runs):,.0f}",
        }
    texts |= {"Gold inputs": ", ".join(row.gold_inputs), "Pretrained": row.pretrained}
    return {("", heading): text for heading, text in texts.items()}


def _without_shared_conditions(cells: list[Cells], rows: list[Row]) -> tuple[list[Cells], str]:
    """The rows, and a note in the place of the conditions that all the trained ones share."""
    trained = [own for own, row in zip(cells, rows, strict=True) if row.trained]
    shared = {}
    for heading in _CONDITIONS:
        values = {own["", heading] for own in trained}
        is_of_other_tool = any(row.parts and not row.trained for row in rows) and heading in _CONDITIONS[-2:]
        if len(values) == 1 and "" not in values and not is_of_other_tool:
            shared["", heading] = values.pop()
    note = " ".join(f"{heading}: {value}." for (_, heading), value in shared.items())
    kept = [{column: text for column, text in own.items() if column not in shared} for own in cells]
    return kept, f"For every system that we trained. {note}" if note else ""


def spec_table(project: Project, result: Result) -> Table:
    against = contrasts(result.measured)
    metric = result.measured[0].metric if result.measured else "Score"
    rows = [Row.of(result, system, own_figure(project.layout, result, system)) for system in result.systems]
    cells = []
    notes: list[str] = []
    for system, row in zip(result.systems, rows, strict=True):
        name = project.layout.name(*system.key)
        cells.append(
            {("", "System"): name}
            | _score_cells(system, row, metric)
            | _test_cells(project, against.get(system.key))
            | _detail_cells(result, system)
            | _condition_cells(row)
        )
        if project.replicates and row.parts and row.data != OWN_DATA:
            notes.insert(0, f"Data: {row.data}.")
        notes += row_notes(name, row)
    cells, shared = _without_shared_conditions(cells, rows)
    if any(len(system.runs) > 1 for system in result.measured):
        notes.append(SPREAD_NOTE)
    if against:
        notes.append(f"{UNADJUSTED_NOTE} The two sides may differ in any setting, and need not be matched.")
    notes.append(f"Rerun: {run_command(result.spec_file)}")
    return Table.of_cells(
        result.name, project.title(result), cells, [shared, *notes], project.caption(result)
    )
