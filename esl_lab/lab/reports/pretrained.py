"""What templates add to pretrained vectors: a table with a row for each spec and source of vectors."""

from esl_lab.lab.reports.markup import Cells, Link, Table
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import Row
from esl_lab.lab.results.contrasts import INTERVAL_NOTE, contrast
from esl_lab.lab.results.systems import Result, SystemResult

_BESIDE_VECTORS = {"none": "alone", "basic": "single features", "manual": "manual templates", "efg": "EFG"}
_NOTES = [
    "Scores are on test data, and are means ± standard deviations where there are several seeds. No "
    "score here stands for a published one.",
    INTERVAL_NOTE,
]


def _by_generator(result: Result, pretrained: str) -> dict[str, SystemResult]:
    """The spec's first tested system of each kind, outside grids, that has just these vectors."""
    found: dict[str, SystemResult] = {}
    for system in result.measured:
        if system.predictions:
            continue
        if system.part == "test" and not system.runs[0].point and system.pretrained == pretrained:
            found.setdefault(system.kind, system)
    return found


def _cells(project: Project, result: Result, systems: dict[str, SystemResult]) -> Cells:
    first, plain = next(iter(systems.values())), _by_generator(result, pretrained="").get("efg")
    cells = {
        ("", "Experiment"): Link(project.title(result), result.name),
        ("", "Metric"): first.metric,
        ("", "EFG without vectors"): plain.score_text() if plain else "",
    }
    for kind, heading in _BESIDE_VECTORS.items():
        cells["Vectors", heading] = systems[kind].score_text() if kind in systems else ""
    for kind, heading in (("none", "vectors alone"), ("basic", "single features")):
        difference = contrast(systems["efg"], systems[kind]) if {"efg", kind} <= set(systems) else None
        cells["With vectors, EFG minus", heading] = difference.interval_text if difference else ""
    cells["", "Inputs"] = Row.of(result, first).conditions(with_status=False)
    return cells


def pretrained_table(project: Project) -> Table | None:
    """It is `None` unless some spec compares feature generators beside an encoder or word vectors."""
    rows = []
    for result in project.results:
        for source in dict.fromkeys(system.pretrained for system in result.measured if system.pretrained):
            systems = _by_generator(result, source)
            if len(systems) > 1:
                rows.append(_cells(project, result, systems))
    if not rows:
        return None
    return Table.of_cells("pretrained", "What templates add to pretrained vectors", rows, _NOTES)
