"""The table that `esl run` prints: each system's mean beside the published figure."""

from esl_lab.lab.published import published
from esl_lab.lab.reports.markup import quoted
from esl_lab.lab.reports.rows import CAVEATS, LENT_FIGURE
from esl_lab.lab.results.contrasts import INTERVAL_NOTE, contrasts
from esl_lab.lab.results.systems import SystemResult, by_system
from esl_lab.lab.runner import SpecRuns
from esl_lab.lab.runs.records import PARTS, UD_FIGURES
from esl_lab.lab.specs.outside import OutsideSystem
from esl_lab.lab.specs.systems import label_of
from esl_lab.metrics.significance import level_margin
from esl_lab.text_tables import text_table


def comparison_text(runs: SpecRuns) -> str:
    cited = [system for system in runs.spec.outside if system.options.cited]
    if not runs.records:
        return "\n".join(_citation_line(system) for system in cited)
    spec, first, systems = runs.spec, runs.records[0], by_system(runs.records)
    against = contrasts(systems)
    rows, notes, lent = [], [], []
    for system in systems:
        # A published figure is a test score, so it never stands beside a development score alone.
        # Nor had the papers anything pretrained.
        is_like_papers = (
            spec.entry and system.part == "test" and not (system.pretrained or system.predictions)
        )
        entry = published().figure_for(spec.task, first.corpus, *system.key) if is_like_papers else None
        if entry and entry.key[2:] != system.key:
            lent.append(label_of(*system.key))
        contrast = against.get(system.key)
        rows.append(
            {"system": system.system, "variant": system.variant}
            | {part: system.score_text(part) for part in PARTS}
            | {heading: _detail_text(system, name) for name, heading in UD_FIGURES.items()}
            | {
                "published": quoted(entry.published.score) if entry and entry.published else "",
                "against": label_of(*contrast.reference.key) if contrast else "",
                "difference": contrast.difference.interval_text if contrast else "",
                "p": f"{contrast.difference.p_value:.3f}" if contrast else "",
                "verdict": contrast.difference.verdict_text(level_margin(system.metric)) if contrast else "",
                "runs": "" if system.predictions else str(len(system.runs)),
                "templates": "" if system.predictions else f"{system.n_templates:,}",
                "seconds": "" if system.predictions else f"{system.train_seconds:.1f}",
                "gold inputs": ", ".join(system.runs[0].gold_inputs),
                "pretrained": system.pretrained,
            }
        )
        if system.note:
            notes.append(f"{label_of(*system.key)}: {system.note}")
        if system.predictions:
            notes.append(f"{label_of(*system.key)} is measured from {system.predictions}.")
    if any(system.part == "test" for system in systems):
        # A cited figure is a test score too.
        rows += [dict.fromkeys(rows[0], "") | _cited_cells(system) for system in cited]
        notes += [_citation_line(system) for system in cited]
    if lent:
        notes.append(f"For {'; '.join(lent)}, the published figure {LENT_FIGURE}.")
    corpus = spec.entry.title if spec.entry else first.corpus
    if any(row["published"] for row in rows) and first.data_status in CAVEATS:
        notes.insert(0, CAVEATS[first.data_status])
    if spec.n_folds:
        notes.insert(
            0, f"Test scores are those of {spec.n_folds}-fold cross-validation on the training data."
        )
    if against:
        notes.append(INTERVAL_NOTE)
    heading = f"{spec.name}: {spec.task} {systems[0].metric} on {corpus} (data: {first.data_status})"
    table = text_table(rows, left=("system", "variant", "against", "verdict", "gold inputs", "pretrained"))
    return "\n\n".join(filter(None, [heading, table, "\n".join(notes)]))


def _cited_cells(system: OutsideSystem) -> dict[str, str]:
    score = quoted(system.options.cited.score) if system.options.cited else ""
    return {"system": system.name, "variant": system.variant, "test": f"{score} [cited]"}


def _citation_line(system: OutsideSystem) -> str:
    cited = system.options.cited
    source = f" from {cited.source.rstrip('.')}" if cited and cited.source else ""
    return (
        f"{system.label}: {quoted(cited.score if cited else None)} is cited{source}, and not measured here."
    )


def _detail_text(system: SystemResult, name: str) -> str:
    value = system.detail(name)
    return "" if value is None else f"{value:.2f}"
