"""The table that `esl run` prints: each system's mean beside the published figure."""

from collections.abc import Sequence
from statistics import fmean, stdev

from esl_lab.lab.published import published_figure
from esl_lab.lab.records import PARTS, RunRecord
from esl_lab.lab.runner import SpecRuns
from esl_lab.lab.specs import label_of
from esl_lab.lab.text_tables import text_table

_CAVEATS = {
    "stand-in": "This corpus is a stand-in: the published figures are for other data, and not comparable.",
    "other split": "The published figures are for another split of this corpus.",
}


def _mean_and_spread(runs: Sequence[RunRecord], part: str) -> str:
    scores = [run.evaluations[part].score for run in runs if part in run.evaluations]
    if len(scores) < 2:
        return "".join(f"{score:.2f}" for score in scores)
    return f"{fmean(scores):.2f} ± {stdev(scores):.2f}"


def comparison_text(runs: SpecRuns) -> str:
    if not runs.records:
        return ""
    spec, first = runs.spec, runs.records[0]
    groups: dict[tuple[str, str], list[RunRecord]] = {}
    for record in runs.records:
        groups.setdefault((record.system, record.variant), []).append(record)
    rows, notes = [], []
    for (system, variant), group in groups.items():
        # A published figure is a test score, so it never stands beside a development score alone.
        figure = spec.entry and group[0].test and published_figure(spec.task, first.corpus, system, variant)
        rows.append(
            {"system": system, "variant": variant}
            | {part: _mean_and_spread(group, part) for part in PARTS}
            | {
                "published": f"{figure.score:.2f}" if figure else "",
                "runs": str(len(group)),
                "templates": f"{fmean(sum(map(len, run.templates.values())) for run in group):,.0f}",
                "seconds": f"{fmean(run.train_seconds for run in group):.1f}",
                "gold inputs": ", ".join(group[0].gold_inputs),
            }
        )
        notes += [f"{label_of(system, variant)}: {group[0].note}"] * bool(group[0].note)
    metric = next(iter(first.evaluations.values())).metric
    corpus = spec.entry.title if spec.entry else first.corpus
    if any(row["published"] for row in rows) and first.data_status in _CAVEATS:
        notes.insert(0, _CAVEATS[first.data_status])
    if spec.n_folds:
        notes.insert(
            0, f"Test scores are those of {spec.n_folds}-fold cross-validation on the training data."
        )
    heading = f"{spec.name}: {spec.task} {metric} on {corpus} (data: {first.data_status})"
    table = text_table(rows, left=("system", "variant", "gold inputs"))
    return "\n\n".join(filter(None, [heading, table, "\n".join(notes)]))
