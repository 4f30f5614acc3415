"""The tables that `report.yaml` lays out, filled with what was published and what was measured."""

import shlex
from statistics import fmean

from esl_lab.lab.reports.evidence import (
    NOT_MATCHED,
    departures,
    error_reduction,
    mismatch_of,
    mismatch_text,
    paired_gap,
    score_to_beat,
)
from esl_lab.lab.reports.layout import Figure, TableLayout, TableRow
from esl_lab.lab.reports.markup import Cells, Table, number, p_text, quoted, seconds_text
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import EXACT, NOT_RUN, Row
from esl_lab.lab.results.contrasts import INTERVAL_NOTE
from esl_lab.learners.monitor import MAIN_STAGE

SPREAD_NOTE = "A score with ± is the mean and standard deviation over seeds or folds."
UNADJUSTED_NOTE = f"{INTERVAL_NOTE} Each row is tested alone, with no allowance for their number."
_DEPARTS = "‡"


def run_command(spec_file: str) -> str:
    return shlex.join(["esl", "run", spec_file])


def row_notes(name: str, row: Row) -> list[str]:
    """Where the row's score comes from, or what the reader can do if it has none."""
    notes = []
    if row.out_of_date:
        notes.append(f"{name} is out of date, as {row.out_of_date}. Rerun: {run_command(row.spec_file)}")
    if row.status == NOT_RUN and row.supply:
        notes.append(f"To run {row.key[1]}: {row.supply} Then add --set corpus.path=FOLDER to esl run.")
    if found := departures(row):
        notes.append(f"{_DEPARTS} {name} is not built as published: {'; '.join(found)}.")
    if row.note:
        notes.append(f"{name}: {row.note}")
    if row.citation and row.citation.source:
        notes.append(f"{name} is cited from {row.citation.source.rstrip('.')}.")
    if row.measured and row.measured.predictions:
        notes.append(f"{name} is measured from another tool's predictions, in {row.measured.predictions}.")
    return notes


def shown_score(row: Row) -> str:
    """A figure that a spec cites stands among the scores, and so it says what it is."""
    if row.citation:
        return f"{quoted(row.citation.score)} [cited]"
    return f"{row.score_text} {_DEPARTS}" if departures(row) else row.score_text


def _published_cells(figure: Figure | None, baseline: Figure | None) -> dict[str, str]:
    cells = {"published_baseline": quoted(baseline.score)} if baseline else {}
    if figure:
        cells |= {
            "published": quoted(figure.score),
            "published_precision": quoted(figure.precision),
            "published_recall": quoted(figure.recall),
            "published_error_reduction": quoted(figure.error_reduction, 1, "%"),
        }
    return cells


def _measured_cells(row: Row) -> dict[str, str]:
    cells = {"score": shown_score(row)}
    if row.citation:
        cells |= {"precision": quoted(row.citation.precision), "recall": quoted(row.citation.recall)}
    if system := row.measured:
        cells |= {name: number(system.detail(name)) for name in ("precision", "recall")}
    if system := row.trained:
        epochs = [run.best_epochs[MAIN_STAGE] for run in system.runs if MAIN_STAGE in run.best_epochs]
        cells |= {
            "dev_score": system.score_text("dev"),
            "epochs": f"{fmean(epochs):.0f}" if epochs else "",
            "seconds": seconds_text(system.train_seconds),
            "templates": f"{system.n_templates:,}",
        }
    return cells


def _pair_cells(project: Project, line: TableRow, row: Row, baseline: Row) -> dict[str, str]:
    cells = {"baseline": shown_score(baseline)}
    if row.score is not None and (to_beat := score_to_beat(row, baseline)) is not None:
        cells["error_reduction"] = number(error_reduction(row.score, to_beat), ".1f", "%")
    if difference := paired_gap(row, baseline):
        verdict = difference.verdict_text(project.layout.margin(row.metric))
        cells |= {
            "difference": difference.interval_text,
            "p": p_text(difference.p_value),
            "verdict": NOT_MATCHED if mismatch_of(row, baseline, line.varies) else verdict,
        }
    return cells


def laid_out_table(project: Project, name: str, layout: TableLayout) -> Table:
    rows: list[Cells] = []
    notes = list(layout.notes)
    for row_name, line in layout.rows.items():
        row = project.row(line)
        cells = {"name": row_name, "data": row.conditions(with_status=project.replicates)}
        cells |= _published_cells(line.published, line.baseline.published if line.baseline else None)
        cells |= _measured_cells(row)
        notes += row_notes(row_name, row)
        if line.baseline:
            baseline = project.row(line.baseline)
            cells |= _pair_cells(project, line, row, baseline)
            notes += row_notes(f"{row_name} ({project.layout.name(baseline.key[2])})", baseline)
            if mismatch := mismatch_of(row, baseline, line.varies):
                notes.append(f"{row_name}. {mismatch_text(mismatch)}")
        if "data" not in layout.columns and cells["data"] not in ("", EXACT):
            # A stand-in, a gold input or a pretrained model is named even where the table has no room.
            notes.append(f"{row_name}: {cells['data']}.")
        cells |= line.text
        rows.append({heading: cells.get(key, "") for key, heading in layout.columns.items()})
    shown = [text for row_cells in rows for text in row_cells.values()]
    if any("±" in text for text in shown):
        notes.append(SPREAD_NOTE)
    if any(text.endswith("]") and text.startswith(("+", "-")) for text in shown):
        notes.append(UNADJUSTED_NOTE)
    if layout.source:
        notes.append(f"Published figures: {layout.source}")
    return Table.of_cells(name, layout.title, rows, notes, layout.caption)
