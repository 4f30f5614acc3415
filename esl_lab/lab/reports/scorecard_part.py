"""The scorecard as readers see it: two tables, a plot, and a summary for a README."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from esl_lab.lab.figures.intervals import Interval, plot_intervals
from esl_lab.lab.reports.evidence import departures
from esl_lab.lab.reports.markup import Block, Cells, Link, Part, Table, number, quoted
from esl_lab.lab.reports.plots import Plotter
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import CITED, EXACT, Row
from esl_lab.lab.reports.scorecard import CLAIM, HIGHER, LOWER, REPRODUCED, SCORE, VERDICTS, Finding
from esl_lab.metrics.significance import CONFIDENCE

_MARKERS = {REPRODUCED: "s", HIGHER: ">", LOWER: "<"}
_INTERVAL = f"{CONFIDENCE:.0%} interval"


def _tally(group: Sequence[Finding], noun: str) -> str:
    counts = Counter(finding.verdict for finding in group)
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    return f"Of {len(group)} published {noun}{'' if len(group) == 1 else 's'}: {listed}."


def _score_with_conditions(row: Row) -> str:
    conditions = row.conditions(with_status=False)
    score = row.status if row.score is None else number(row.score)
    return f"{score} with {conditions}" if conditions else score


def _remarks(project: Project, finding: Finding) -> str:
    texts = list(finding.reasons)
    if finding.row.gold_inputs:
        texts.append(f"Gold inputs: {', '.join(finding.row.gold_inputs)}.")
    if finding.kind == CLAIM and finding.line is None and (related := finding.row.result):
        return Link(" ".join([*texts, f"See “{project.title(related)}”."]), related.name)
    stand_in = finding.stand_in
    if stand_in is None or stand_in.result is None:
        return " ".join(texts)
    pointer = f"Stand-in: {project.title(stand_in.result)}"
    if finding.kind == SCORE:
        pointer += f", {_score_with_conditions(stand_in)}"
    return Link(" ".join([*texts, f"{pointer}."]), stand_in.result.name)


def _score_cells(project: Project, finding: Finding) -> Cells:
    return {
        ("", "Row"): finding.name,
        ("", "Published"): quoted(finding.published),
        ("", "Our build"): number(finding.measured),
        ("", "Difference"): finding.difference.interval_text if finding.difference else "",
        ("", "Verdict"): finding.verdict,
        ("", "Remarks"): _remarks(project, finding),
    }


def _claim_cells(project: Project, finding: Finding) -> Cells:
    ours, gap = number(finding.measured, unit=" of the time"), finding.difference
    if gap and finding.published is not None:
        published = finding.published
        lead = replace(gap, points=gap.points + published, low=gap.low + published, high=gap.high + published)
        ours = lead.interval_text
    return {
        ("", "Claim"): finding.name,
        ("", "Published lead"): number(finding.published, "+.2f"),
        ("", "Our lead"): ours,
        ("", "Our build is"): finding.lead,
        ("", "Verdict"): finding.verdict,
        ("", "Remarks"): _remarks(project, finding),
    }


def _scores_table(project: Project, found: Sequence[Finding]) -> Table:
    scores = [finding for finding in found if finding.kind == SCORE]
    caption = (
        f"{_tally(scores, 'score')} Each stands beside our build of that same system. The difference is ours "
        f"minus theirs, with its {_INTERVAL} over the test set's sentences or documents."
    )
    others = ["precision, recall and error reductions where they were published"]
    if any(finding.kind == CITED for finding in found):
        others.append("the figures of other authors, which we only cite")
    notes = [f"replication.csv also has {', and '.join(others)}."]
    rows = [_score_cells(project, finding) for finding in scores]
    table = Table.of_cells("replication", "Published scores", rows, notes, caption)
    return table.grouped_by([finding.table for finding in scores])


def _claims_table(project: Project, claims: Sequence[Finding]) -> Table:
    caption = (
        f"{_tally(claims, 'claim')} A lead is one system's score minus its rival's. The verdict is on the "
        "size of the lead, so a build can be ahead and yet lower than published."
    )
    rows = [_claim_cells(project, finding) for finding in claims]
    table = Table.of_cells("claims", "Published claims", rows, caption=caption)
    return table.grouped_by([finding.table for finding in claims])


def scorecard_part(project: Project, found: Sequence[Finding], plotter: Plotter) -> Part:
    blocks: list[Block] = [_scores_table(project, found)]
    intervals = [
        Interval(
            "Our build minus the published score", one.name, gap, project.colours[one.row.key[2]], one.verdict
        )
        for one in _distinct(found)
        if one.verdict in _MARKERS and (gap := one.difference)
    ]
    if intervals:
        title = "The scores that are comparable"
        caption = f"Each line is a {_INTERVAL}. A score is reproduced only if its line crosses zero."
        blocks.append(plotter.plot("replication", title, caption, plot_intervals(intervals, _MARKERS)))
    if claims := [finding for finding in found if finding.kind == CLAIM]:
        blocks.append(_claims_table(project, claims))
    return Part("scorecard", "Replication scorecard", blocks)


def _distinct(found: Sequence[Finding]) -> list[Finding]:
    """The scores, without those that a second table prints again."""
    first: dict[tuple, Finding] = {}
    for finding in found:
        if finding.kind == SCORE:
            first.setdefault((finding.row.key, finding.row.spec_file, finding.published), finding)
    return list(first.values())


def summary_table(project: Project, found: Sequence[Finding]) -> Table:
    """The scorecard in brief: each score once, beside what our own version of the system reaches."""
    rows, scores = [], _distinct(found)
    for finding in scores:
        row, line = finding.row, finding.line
        improved = project.row(line.improved) if line and line.improved else None
        data = "" if row.conditions() == EXACT else row.conditions()
        if finding.stand_in and finding.stand_in.result:
            stand_in = finding.stand_in
            data = f"stand-in: {project.title(finding.stand_in.result)}, {_score_with_conditions(stand_in)}"
        elif departures(row):
            data = "; ".join(filter(None, [data, "not built as published"]))
        rows.append(
            {
                ("", "System"): finding.name,
                ("", "Published"): quoted(finding.published),
                ("", "Our build"): number(finding.measured),
                ("", "Verdict"): finding.verdict,
                ("", "With our changes"): number(improved.score) if improved else "",
                ("", "Remarks"): data,
            }
        )
    table = Table.of_cells("replication_summary", "The scorecard in brief", rows)
    return table.grouped_by([finding.table for finding in scores])
