"""What templates add to pretrained vectors: a table with a row for each spec and source of vectors."""

from collections.abc import Sequence

from esl_lab.lab.reports.markup import Cells, Table
from esl_lab.lab.results.contrasts import INTERVAL_NOTE, contrast
from esl_lab.lab.results.systems import Result, SystemResult

_BESIDE_VECTORS = {"none": "alone", "basic": "single features", "manual": "manual templates", "efg": "EFG"}
_NOTES = [
    "Scores are on test data, and are means ± standard deviations where there are several seeds. Parsers "
    "have UAS without punctuation. No score here stands for a published one.",
    INTERVAL_NOTE,
]


def _by_generator(result: Result, pretrained: str) -> dict[str, SystemResult]:
    """The spec's first tested system of each kind, outside grids, that has just these vectors."""
    found: dict[str, SystemResult] = {}
    for system in result.measured:
        if system.part == "test" and not system.runs[0].point and system.pretrained == pretrained:
            found.setdefault(system.kind, system)
    return found


def _cells(result: Result, systems: dict[str, SystemResult]) -> Cells:
    first, plain = next(iter(systems.values())), _by_generator(result, pretrained="").get("efg")
    cells = {
        ("", "Corpus"): result.corpus_title,
        ("", "Metric"): first.metric,
        ("", "EFG without vectors"): plain.score_text() if plain else "",
    }
    for kind, heading in _BESIDE_VECTORS.items():
        cells["Vectors", heading] = systems[kind].score_text() if kind in systems else ""
    for kind, heading in (("none", "vectors alone"), ("basic", "single features")):
        difference = contrast(systems["efg"], systems[kind]) if {"efg", kind} <= set(systems) else None
        cells["With vectors, EFG minus", heading] = difference.interval_text if difference else ""
    cells["", "Pretrained"] = first.pretrained
    cells["", "Gold inputs"] = ", ".join(first.runs[0].gold_inputs)
    return cells


def pretrained_table(results: Sequence[Result]) -> Table | None:
    """It is `None` unless some spec compares feature generators beside an encoder or word vectors."""
    rows = []
    for result in results:
        for source in dict.fromkeys(system.pretrained for system in result.measured if system.pretrained):
            systems = _by_generator(result, source)
            if len(systems) > 1:
                rows.append(_cells(result, systems))
    if not rows:
        return None
    return Table.of_cells("pretrained", "What templates add to pretrained vectors", rows, _NOTES)
