"""The papers' four tables, and one for each spec."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from esl_lab.lab.published import CAVEATS, PaperTable, RowKey, TableRow, error_reduction, published
from esl_lab.lab.reports.markup import Cells, Table
from esl_lab.lab.reports.rows import CITED, NOT_RUN, Row, find_row
from esl_lab.lab.results.contrasts import INTERVAL_NOTE, contrast, contrasts
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import PARTS, UD_FIGURES
from esl_lab.lab.specs.systems import label_of
from esl_lab.metrics.significance import Difference

"""One row, by each column's group and heading."""

_SPREAD_NOTE = "Measured scores are means ± standard deviations over seeds or folds. Time is per run."
_DETAILS = {
    "las": "LAS",
    "uas_with_punctuation": "UAS, all tokens",
    "las_with_punctuation": "LAS, all tokens",
}
"""The scorers' other figures that a spec's table shows, where its task has them."""
_PART_NAMES = {"train": "training", "dev": "development", "test": "test"}


def _number(value: float | None, form: str = ".2f", unit: str = "") -> str:
    return "" if value is None else f"{value:{form}}{unit}"


def _reduction(score: float | None, baseline: float | None) -> str:
    return "" if score is None or baseline is None else _number(error_reduction(score, baseline), ".1f", "%")


def _seconds(system: SystemResult | None) -> str:
    return _number(system.train_seconds, ",.1f" if system.train_seconds < 100 else ",.0f") if system else ""


def _difference_cells(group: str, difference: Difference | None) -> Cells:
    return {
        (group, "difference"): difference.interval_text if difference else "",
        (group, "p"): f"{difference.p_value:.3f}" if difference else "",
    }


def _paired(row: Row, baseline: Row | None) -> Difference | None:
    return (
        contrast(row.measured, baseline.measured) if row.measured and baseline and baseline.measured else None
    )


def _table(name: str, title: str, rows: Sequence[Cells], notes: Iterable[str]) -> Table:
    has_intervals = any(text for row in rows for (_, heading), text in row.items() if heading == "difference")
    kept = [note for note in dict.fromkeys([*notes, INTERVAL_NOTE * has_intervals]) if note]
    return Table.of_cells(name, title, rows, kept)


def _pair_cells(layout: TableRow, row: Row, baseline: Row) -> Cells:
    ours, theirs = (side.figure.score if side.figure else None for side in (row, baseline))
    is_cited = baseline.status == CITED
    name, other = ("ESL", "best known") if is_cited else ("EFG", "baseline")
    # Another author's figure says nothing about a score on other data.
    to_beat = baseline.score if not is_cited else theirs if row.data == "exact" else None
    if row.figure and row.figure.note and is_cited:
        to_beat = None
    return {
        ("", "Task"): layout.label,
        ("", "Baseline"): "" if is_cited else str(layout.baseline),
        ("Published", other): _number(theirs),
        ("Published", name): _number(ours),
        ("Published", "error reduction"): _reduction(ours, theirs),
        ("Measured", other): "" if is_cited else baseline.score_text,
        ("Measured", name): row.score_text,
        ("Measured", "error reduction"): _reduction(row.score, to_beat),
        **_difference_cells("Measured", _paired(row, baseline)),
        ("Seconds", other): _seconds(baseline.measured),
        ("Seconds", name): _seconds(row.measured),
    }


def _system_cells(layout: TableRow, row: Row, baseline: Row | None) -> Cells:
    figure, system = row.figure, row.measured
    return {
        ("", "System"): layout.label,
        ("Published", "precision"): _number(figure.precision if figure else None),
        ("Published", "recall"): _number(figure.recall if figure else None),
        ("Published", "F1"): _number(figure.score if figure else None),
        ("Measured", "precision"): _number(system.detail("precision") if system else None),
        ("Measured", "recall"): _number(system.detail("recall") if system else None),
        ("Measured", "F1"): row.score_text,
        ("Measured", "error reduction"): _reduction(row.score, baseline.score if baseline else None),
        **_difference_cells("Measured", _paired(row, baseline)),
        ("", "Seconds"): _seconds(system),
    }


def _row_notes(label: str, row: Row) -> list[str]:
    if row.out_of_date:
        return [f"{label} is out of date, as {row.out_of_date}. To bring it up to date: esl run {row.spec}"]
    if row.status == NOT_RUN:
        supply = row.entry.supply if row.entry else ""
        return [f"To run {row.key[1]}: {supply} Then add --set corpus.path=FOLDER to esl run."] * bool(supply)
    notes = [f"{label}: {part.note}" for part in row.parts if part.note]
    return [*notes, f"Data “{row.data}”: {CAVEATS[row.data]}"] if row.data in CAVEATS else notes


def _baseline_row(rows: dict[RowKey, Row], line: TableRow) -> Row:
    """The baseline in the row's own variant, or else the one that has no variant."""
    key = (line.task, line.corpus, str(line.baseline), line.variant)
    return rows.get(key) or rows.get((*key[:3], "")) or find_row(rows, key)


def paper_table(name: str, layout: PaperTable, rows: dict[RowKey, Row]) -> Table:
    cells, notes = [], []
    for line in layout.rows:
        row = find_row(rows, line.key)
        baseline = _baseline_row(rows, line) if line.baseline else None
        if layout.layout == "pairs" and baseline:
            own = _pair_cells(line, row, baseline)
        else:
            own = _system_cells(line, row, baseline)
        cells.append(own | {("", "Data"): row.data, ("", "Gold inputs"): ", ".join(row.gold_inputs)})
        notes += _row_notes(line.label, row)
        if baseline and baseline.out_of_date:
            notes += _row_notes(f"{line.label}: the baseline", baseline)
    source = f"Published figures: {published().sources[layout.source]}"
    return _table(name, layout.title, cells, [*layout.notes, *notes, _SPREAD_NOTE, source])


def spec_table(result: Result) -> Table:
    against = contrasts(result.measured)
    metric = result.measured[0].metric if result.measured else "Score"
    cells, notes = [], [result.description]
    details = _DETAILS if result.is_catalogued else _DETAILS | UD_FIGURES
    for system in result.systems:
        row = Row.of((result.task, result.corpus, *system.key), result, system)
        runs, figure, found = system.runs, row.figure, against.get(system.key)
        scores = {(metric, _PART_NAMES[part]): system.score_text(part) for part in PARTS}
        if not runs:
            scores[metric, _PART_NAMES["dev" if system.dev_only else "test"]] = row.status
        cells.append(
            {("", "System"): system.system, ("", "Variant"): system.variant}
            | scores
            | {(metric, "published"): _number(figure.score if figure else None)}
            | {("Paired test", "against"): label_of(*found.reference.key) if found else ""}
            | _difference_cells("Paired test", found.difference if found else None)
            | {("", heading): _number(system.detail(name)) for name, heading in details.items()}
            | {
                ("", "Runs"): str(len(runs) or ""),
                ("", "Trials"): str(system.trials or ""),
                ("", "Sentences"): f"{fmean(run.n_train for run in runs):,.0f}" if runs else "",
                ("", "Templates"): f"{system.n_templates:,}" if runs else "",
                ("", "Seconds"): _seconds(system if runs else None),
                ("", "Gold inputs"): ", ".join(runs[0].gold_inputs) if runs else "",
                ("", "Pretrained"): system.pretrained,
            }
        )
        notes.append(f"Data: {row.data}. {CAVEATS.get(row.data, '') if figure else ''}".strip() * bool(runs))
        notes += [f"{label_of(*system.key)}: {system.note}"] * bool(system.note)
        if not runs:
            notes += _row_notes(label_of(*system.key), row)
    notes += [_SPREAD_NOTE * bool(result.measured), f"Rerun: esl run {result.spec_file}"]
    return _table(result.name, f"{result.name}: {result.corpus_title}", cells, notes)
