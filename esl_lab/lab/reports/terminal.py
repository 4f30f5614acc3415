"""The table that `esl run` prints: each system's mean beside the published figure."""

from esl_lab.lab.published import CAVEATS, published_figure
from esl_lab.lab.results.contrasts import INTERVAL_NOTE, contrasts
from esl_lab.lab.results.systems import SystemResult, by_system
from esl_lab.lab.runner import SpecRuns
from esl_lab.lab.runs.records import PARTS, UD_FIGURES
from esl_lab.lab.specs.systems import label_of
from esl_lab.text_tables import text_table


def comparison_text(runs: SpecRuns) -> str:
    if not runs.records:
        return ""
    spec, first, systems = runs.spec, runs.records[0], by_system(runs.records)
    against = contrasts(systems)
    rows, notes = [], []
    for system in systems:
        # A published figure is a test score, so it never stands beside a development score alone.
        # Nor had the papers anything pretrained.
        is_like_papers = spec.entry and system.part == "test" and not system.pretrained
        figure = published_figure(spec.task, first.corpus, *system.key) if is_like_papers else None
        contrast = against.get(system.key)
        rows.append(
            {"system": system.system, "variant": system.variant}
            | {part: system.score_text(part) for part in PARTS}
            | {heading: _detail_text(system, name) for name, heading in UD_FIGURES.items()}
            | {
                "published": f"{figure.score:.2f}" if figure else "",
                "against": label_of(*contrast.reference.key) if contrast else "",
                "difference": contrast.difference.interval_text if contrast else "",
                "p": f"{contrast.difference.p_value:.3f}" if contrast else "",
                "runs": str(len(system.runs)),
                "templates": f"{system.n_templates:,}",
                "seconds": f"{system.train_seconds:.1f}",
                "gold inputs": ", ".join(system.runs[0].gold_inputs),
                "pretrained": system.pretrained,
            }
        )
        notes += [f"{label_of(*system.key)}: {system.note}"] * bool(system.note)
    corpus = spec.entry.title if spec.entry else first.corpus
    if any(row["published"] for row in rows) and first.data_status in CAVEATS:
        notes.insert(0, CAVEATS[first.data_status])
    if spec.n_folds:
        notes.insert(
            0, f"Test scores are those of {spec.n_folds}-fold cross-validation on the training data."
        )
    notes += [INTERVAL_NOTE] * bool(against)
    heading = f"{spec.name}: {spec.task} {systems[0].metric} on {corpus} (data: {first.data_status})"
    table = text_table(rows, left=("system", "variant", "against", "gold inputs", "pretrained"))
    return "\n\n".join(filter(None, [heading, table, "\n".join(notes)]))


def _detail_text(system: SystemResult, name: str) -> str:
    value = system.detail(name)
    return "" if value is None else f"{value:.2f}"
