"""The answer to "does this system win?": a short table, a forest plot, and every pair."""

from collections.abc import Iterable, Sequence
from statistics import median

from esl_lab.lab.figures.intervals import Interval, plot_intervals
from esl_lab.lab.reports.evidence import NOT_MATCHED
from esl_lab.lab.reports.layout import ComparisonLayout
from esl_lab.lab.reports.markup import Block, Cells, Link, Part, Table, number, p_text
from esl_lab.lab.reports.pairs import MORE_RESAMPLES, SMALL_P, Pair, across_corpora
from esl_lab.lab.reports.plots import Plotter
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import Row
from esl_lab.lab.results.contrasts import INTERVAL_NOTE
from esl_lab.metrics.significance import AHEAD, BEHIND, CONFIDENCE, LEVEL, UNDECIDED, VERDICTS

_MARKERS = {AHEAD: ">", LEVEL: "s", BEHIND: "<", UNDECIDED: "o"}


def comparison_part(project: Project, name: str, pairs: Sequence[Pair], plotter: Plotter) -> Part:
    layout = project.layout.comparisons[name]
    system = project.layout.name(layout.system)
    blocks: list[Block] = [_summary_table(project, f"{name}_summary", system, pairs)]
    intervals = [
        Interval(
            f"Against: {project.layout.name(pair.against)}",
            _label(project, layout, pair),
            pair.difference,
            project.colours[pair.baseline.system],
            pair.verdict,
        )
        for pair in pairs
        if not pair.mismatch
    ]
    if intervals:
        caption = (
            f"Each line is a matched pair's {CONFIDENCE:.0%} interval, in the baseline's colour. Verdicts "
            "allow for the number of pairs and the lines do not, so a line may clear zero without a win."
        )
        picture = plot_intervals(intervals, _MARKERS)
        blocks.append(plotter.plot(name, f"{system} minus each baseline", caption, picture))
    return Part(f"question-{name}", layout.title, blocks, layout.caption)


def _label(project: Project, layout: ComparisonLayout, pair: Pair) -> str:
    """The spec, and whatever tells this pair from others in it."""
    system, variant = pair.system.key
    texts = [project.title(pair.result), project.layout.variant_name(variant)]
    # A prefix, such as `fr_`, sets the pair apart only if the spec has the plain system too.
    if system != layout.system and any(other.system == layout.system for other in pair.result.systems):
        texts.append(project.layout.name(system))
    return "; ".join(filter(None, texts))


def _median(ratios: Iterable[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio]
    return number(median(known)) if known else ""


def _summary_cells(project: Project, against: str, pairs: Sequence[Pair]) -> Cells:
    matched = [pair for pair in pairs if not pair.mismatch]
    cells = {("", "Against"): project.layout.name(against)}
    for verdict in VERDICTS:
        cells["Pairs", verdict] = str(sum(pair.verdict == verdict for pair in pairs))
    cells["Pairs", NOT_MATCHED] = str(len(pairs) - len(matched))
    test = across_corpora(project.layout, pairs)
    n_corpora = test.wins + test.losses
    across = {"won": f"{test.wins} / {n_corpora}", "p": p_text(test.p_value), "verdict": test.verdict}
    cells |= {("Corpora", heading): text if n_corpora > 1 else "" for heading, text in across.items()}
    cells["Cost ratio", "time"] = _median(pair.time_ratio for pair in matched)
    cells["Cost ratio", "features"] = _median(pair.feature_ratio for pair in matched)
    return cells


def _summary_table(project: Project, name: str, system: str, pairs: Sequence[Pair]) -> Table:
    rows = [
        _summary_cells(project, against, [pair for pair in pairs if pair.against == against])
        for against in dict.fromkeys(pair.against for pair in pairs)
    ]
    notes = [
        "Cost is the median, over matched pairs, of the system's training time or number of active features "
        "divided by the baseline's."
    ]
    if any(row["Corpora", "p"] for row in rows):
        notes.append(
            "Many small wins in one direction are evidence too. Each independent corpus is won or lost by "
            "the mean error reduction of its matched pairs, and p is that of an exact, two-sided sign test."
        )
        if project.layout.same_text:
            groups = ", ".join(project.layout.same_text)
            notes.append(f"Corpora that share their text count once: {groups}.")
    return Table.of_cells(name, f"{system}: wins and losses", rows, notes)


def _pair_cells(project: Project, layout: ComparisonLayout, pair: Pair) -> Cells:
    sides = (pair.system, pair.baseline)
    remarks = [Row.of(pair.result, pair.system).conditions(with_status=project.replicates)]
    if pair.mismatch:
        remarks.append(f"these differ too: {', '.join(pair.mismatch)}")
    return {
        ("", "Comparison"): Link(_label(project, layout, pair), pair.result.name),
        ("", "Metric"): pair.system.metric,
        ("", "Difference"): pair.difference.interval_text,
        ("", "Holm's p"): "" if pair.mismatch else p_text(pair.difference.p_value),
        ("", "Verdict"): NOT_MATCHED if pair.mismatch else pair.difference.verdict_text(pair.margin),
        ("", "Trials"): " / ".join(str(side.trials) for side in sides),
        ("", "Templates"): " / ".join(f"{side.n_templates:,}" for side in sides),
        ("Cost ratio", "time"): number(pair.time_ratio),
        ("Cost ratio", "features"): number(pair.feature_ratio),
        ("", "Remarks"): "; ".join(filter(None, remarks)),
    }


def pairs_table(project: Project, name: str, pairs: Sequence[Pair]) -> Table:
    layout = project.layout.comparisons[name]
    system = project.layout.name(layout.system)
    notes = [
        "Trials and templates are the system's, and then the baseline's. With 0 trials, a system is untuned.",
        f"{INTERVAL_NOTE} They cover the choice of test data, not of seeds. Holm's p allows for every "
        f"matched pair of this table. A p under {SMALL_P} is redrawn from {MORE_RESAMPLES:,} samples.",
    ]
    rows = [_pair_cells(project, layout, pair) for pair in pairs]
    table = Table.of_cells(name, f"{system} minus each baseline", rows, notes)
    return table.grouped_by([f"Against: {project.layout.name(pair.against)}" for pair in pairs])
