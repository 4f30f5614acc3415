"""Did it reproduce? A finding for each published figure and claim."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from esl_lab.lab.reports.evidence import (
    NOT_MATCHED,
    data_obstacles,
    departures,
    error_reduction,
    gap_to_figure,
    mismatch_of,
    mismatch_text,
    paired_gap,
    score_to_beat,
)
from esl_lab.lab.reports.layout import Claim, Entry, TableLayout, TableRow
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import CITED, NOT_RUN, Row
from esl_lab.lab.specs.systems import label_of
from esl_lab.metrics.significance import AHEAD, Difference, difference_from_figure

REPRODUCED, HIGHER, LOWER, NOT_COMPARABLE = "reproduced", "higher", "lower", "not comparable"
VERDICTS = (REPRODUCED, HIGHER, LOWER, NOT_COMPARABLE, NOT_RUN)
SCORE, DETAIL, CLAIM = "score", "detail", "claim"
"""The kinds of finding, beside `CITED`. A detail is a precision, a recall or an error reduction."""
FURTHEST_REPRODUCED = 1.0
"""In points. A small test set has an interval that holds almost any figure, which reproduces nothing."""
_TOO_SMALL = "The test set is too small to tell."
_DIVISORS = {"precision": 1, "recall": 2}
"""Which of F1's counts each of these divides the correct ones by."""

REPLICATION_COLUMNS = (
    *("table", "row", "kind", "metric", "published", "measured", "difference", "low", "high", "verdict"),
    *("lead", "reason", "data", "gold_inputs", "pretrained", "spec", "system", "stand_in", "stand_in_score"),
)


@dataclass(frozen=True, eq=False)
class Finding:
    table: str
    """Its title."""
    name: str
    kind: str
    metric: str
    row: Row
    """Our build."""
    published: float | None
    measured: float | None = None
    difference: Difference | None = None
    """Measured minus published."""
    verdict: str = NOT_RUN
    reasons: tuple[str, ...] = ()
    """Why it is not comparable or not run, in sentences."""
    lead: str = ""
    """For a claim: whether our build is ahead of its rival."""
    line: TableRow | None = None
    """The row of the table, unless this is about that row's baseline."""
    stand_in: Row | None = None

    def to_record(self) -> dict[str, Any]:
        """With the keys of `REPLICATION_COLUMNS`."""
        gap, row, stand_in = self.difference, self.row, self.stand_in
        interval = (gap.points, gap.low, gap.high) if gap else (None, None, None)
        values = (
            *(self.table, self.name, self.kind, self.metric, self.published, self.measured, *interval),
            *(self.verdict, self.lead, " ".join(self.reasons), row.data, " ".join(row.gold_inputs)),
            *(row.pretrained, "" if self.kind == CITED else row.spec_file, label_of(*row.key[2:])),
            *((stand_in.spec_file, stand_in.score) if stand_in else ("", None)),
        )
        return dict(zip(REPLICATION_COLUMNS, values, strict=True))


def findings(project: Project) -> list[Finding]:
    found: list[Finding] = []
    for table in project.layout.tables.values():
        if not table.is_replication:
            continue
        for name, line in table.rows.items():
            found += _findings_of_row(project, table, name, line)
        found += [_claim_finding(project, table, text, claim) for text, claim in table.claims.items()]
    return found


def _findings_of_row(project: Project, table: TableLayout, name: str, line: TableRow) -> Iterator[Finding]:
    def with_system(entry: Entry) -> str:
        return f"{name}: {project.layout.name(entry.system or entry.cited)}"

    if line.published:
        # A row with two builds must say which one each finding is about.
        own_name = with_system(line) if line.baseline and line.baseline.is_replication else name
        score = replace(_score_finding(project, table, own_name, line), line=line)
        yield replace(score, stand_in=_stand_in(project, line, score))
        yield from _details(score)
        if line.baseline and line.published.error_reduction is not None:
            yield _reduction_finding(project, score, line, project.row(line.baseline))
    if line.baseline and line.baseline.published:
        score = _score_finding(project, table, with_system(line.baseline), line.baseline)
        yield score
        yield from _details(score)


def _stand_in(project: Project, line: TableRow, finding: Finding) -> Row | None:
    return project.row(line.stand_in) if line.stand_in and finding.verdict == NOT_RUN else None


def _why_not_run(row: Row) -> str:
    if row.status == CITED:
        return "It is another author's system, which we only cite."
    if row.out_of_date:
        return f"Its result is out of date, as {row.out_of_date}."
    if row.entry and row.entry.mean_of:
        return "It needs every corpus of its mean."
    return "The corpus must be supplied." if row.supply else f"{label_of(*row.key[2:])} has no result yet."


def _obstacles(row: Row, subject: str = "It") -> list[str]:
    """Why a measured row is no build of the published system on the published data."""
    found = departures(row)
    return data_obstacles(row) + (
        [f"{subject} is not built as published: {'; '.join(found)}."] if found else []
    )


def _judged(finding: Finding, obstacles: list[str], is_near: bool) -> Finding:
    """`is_near` says whether an interval that holds the published value is narrow enough to confirm it."""
    gap = finding.difference
    if not obstacles:
        if gap is None:
            obstacles = ["It has no interval."]
        elif gap.is_significant:
            return replace(finding, verdict=HIGHER if gap.points > 0 else LOWER)
        elif is_near:
            return replace(finding, verdict=REPRODUCED)
        else:
            obstacles = [_TOO_SMALL]
    return replace(finding, verdict=NOT_COMPARABLE, reasons=tuple(dict.fromkeys(obstacles)))


def _judged_score(finding: Finding) -> Finding:
    gap = finding.difference
    is_near = gap is not None and abs(gap.points) <= FURTHEST_REPRODUCED
    return _judged(finding, _obstacles(finding.row), is_near)


def _score_finding(project: Project, table: TableLayout, name: str, entry: Entry) -> Finding:
    row, published = project.row(entry), entry.published.score if entry.published else 0.0
    finding = Finding(table.title, name, CITED if entry.cited else SCORE, row.metric, row, published)
    if not row.parts:
        return replace(finding, reasons=(_why_not_run(row),))
    return _judged_score(replace(finding, measured=row.score, difference=gap_to_figure(row, published)))


def _details(score: Finding) -> Iterator[Finding]:
    """A row's published precision and recall."""
    figure, system = score.row.figure, score.row.measured
    for name, divisor in _DIVISORS.items():
        published = getattr(figure, name)
        if published is None:
            continue
        kind = CITED if score.kind == CITED else DETAIL
        finding = replace(score, kind=kind, metric=name, published=published, measured=None, difference=None)
        if system and score.difference and system.metric == "F1":
            gap = difference_from_figure("accuracy", system.counts[..., [0, divisor]], published)
            finding = _judged_score(
                replace(finding, measured=published + gap.points, difference=gap, reasons=())
            )
        elif system:
            finding = _judged(replace(finding, measured=system.detail(name)), [], is_near=False)
        yield finding


def _lead_over(row: Row, other: Row, minus: float = 0.0) -> Difference | None:
    """The row's lead over a measured or cited rival, less some points."""
    if other.parts:
        return paired_gap(row, other, minus)
    to_beat = score_to_beat(row, other)
    return None if to_beat is None else gap_to_figure(row, to_beat + minus)


def _judged_lead(finding: Finding, other: Row, varies: list[str], obstacles: list[str]) -> Finding:
    """A lead that is of the published size is reproduced only if it is also shown to be a lead."""
    row = finding.row
    mismatch = mismatch_of(row, other, varies)
    obstacles = obstacles + _obstacles(row) + (_obstacles(other, "Its rival") if other.parts else [])
    if mismatch:
        obstacles.append(mismatch_text(mismatch))
    lead, published = _lead_over(row, other), finding.published or 0.0
    is_shown = lead is not None and lead.is_significant and (lead.points > 0) == (published > 0)
    return _judged(finding, obstacles, is_near=is_shown)


def _unmeasured(row: Row, other: Row) -> Row | None:
    """The side of a pair that ought to have a score and has none."""
    return next((side for side in (row, other) if not side.parts and side.status != CITED), None)


def _reduction_finding(project: Project, score: Finding, line: TableRow, baseline: Row) -> Finding:
    row, published = score.row, line.published.error_reduction if line.published else None
    finding = Finding(score.table, score.name, DETAIL, "error reduction, %", row, published)
    if missing := _unmeasured(row, baseline):
        return replace(finding, reasons=(_why_not_run(missing),))
    to_beat = score_to_beat(row, baseline)
    if to_beat is not None and to_beat < 100 and row.score is not None and published is not None:
        # The interval is that of the lead, with the baseline's error taken as fixed.
        scale = 100 / (100 - to_beat)
        if gap := _lead_over(row, baseline, minus=published / scale):
            gap = replace(gap, points=gap.points * scale, low=gap.low * scale, high=gap.high * scale)
        finding = replace(finding, measured=error_reduction(row.score, to_beat), difference=gap)
    return _judged_lead(finding, baseline, line.varies, [])


def _claim_finding(project: Project, table: TableLayout, text: str, claim: Claim) -> Finding:
    if not claim.row:
        related = next((result for result in project.results if result.name == claim.see), None)
        row = Row(("", "", "", ""), related)
        return _judged(
            Finding(table.title, text, CLAIM, "", row, None), [claim.not_comparable], is_near=False
        )
    line = table.rows[claim.row]
    rival = table.rows[claim.against] if claim.against else line.baseline
    # The layout has checked these.
    assert rival and rival.published and line.published
    row, other = project.row(line), project.row(rival)
    published = round(line.published.score - rival.published.score, 9)
    finding = Finding(table.title, text, CLAIM, f"lead in {row.metric}", row, published, line=line)
    if claim.measure == "time":
        finding = replace(finding, metric="ratio of training times", published=None)
    if missing := _unmeasured(row, other):
        finding = replace(finding, reasons=(_why_not_run(missing),))
        return replace(finding, stand_in=_stand_in(project, line, finding))
    obstacles = [claim.not_comparable] if claim.not_comparable else []
    varies = claim.varies or line.varies
    if claim.measure == "time":
        return _time_finding(finding, other, [*obstacles, mismatch_text(mismatch_of(row, other, varies))])
    if lead := _lead_over(row, other):
        words = lead.verdict_text(project.layout.margin(row.metric))
        finding = replace(
            finding,
            measured=lead.points,
            difference=_lead_over(row, other, minus=published),
            lead=NOT_MATCHED if mismatch_of(row, other, varies) else words,
        )
    return _judged_lead(finding, other, varies, obstacles)


def _time_finding(finding: Finding, other: Row, obstacles: list[str]) -> Finding:
    """The claim that a system trains faster. It holds if each of its runs beat each of its rival's."""
    ours, theirs = finding.row.trained, other.trained
    if not (ours and theirs and theirs.train_seconds):
        return _judged(finding, ["Only systems that we train have times."], is_near=False)
    finding = replace(finding, measured=ours.train_seconds / theirs.train_seconds)
    if obstacles := [text for text in obstacles if text]:
        return _judged(finding, obstacles, is_near=False)
    is_faster = max(run.train_seconds for run in ours.runs) < min(run.train_seconds for run in theirs.runs)
    return replace(finding, verdict=REPRODUCED if is_faster else LOWER, lead=AHEAD if is_faster else "")
