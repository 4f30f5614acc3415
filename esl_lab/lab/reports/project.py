"""What a report is about: a project's results, with the names and tables of its `report.yaml`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from esl_lab.lab.figures.colours import Colours, system_colours
from esl_lab.lab.published import published
from esl_lab.lab.reports.layout import LAYOUT_FILE, Entry, Layout, SpecLayout, project_layout
from esl_lab.lab.reports.rows import Row, find_row
from esl_lab.lab.results.freshness import current_results
from esl_lab.lab.results.systems import Result


def _is_of_the_papers(result: Result) -> bool:
    figures = published().figures
    return result.is_catalogued and any(
        (one.spec, one.corpus) == (result.name, result.corpus) for one in figures
    )


@dataclass(frozen=True, eq=False)
class Project:
    layout: Layout
    results: Sequence[Result]

    @classmethod
    def at(cls, root: Path) -> "Project":
        # The layout is read first, so that a slip in it is found before any corpus is.
        layout, results = project_layout(root), current_results(root)
        # Whoever runs the papers' own specs, as from a wheel, wants to see them against the papers.
        if not (root / LAYOUT_FILE).exists() and any(map(_is_of_the_papers, results)):
            layout = published()
        return cls(layout, results)

    def row(self, entry: Entry) -> Row:
        return find_row(self.results, entry)

    @property
    def replicates(self) -> bool:
        """Whether it sets builds of its own against published figures."""
        return any(table.is_replication for table in self.layout.tables.values())

    def title(self, result: Result) -> str:
        """The spec as readers see it."""
        if own := self.layout.specs.get(result.name, SpecLayout()).title:
            return own
        name = self._of_spec_file(result).title or Path(result.spec_file).stem
        return name if name == result.corpus_title else f"{name}: {result.corpus_title}"

    def caption(self, result: Result) -> str:
        own = self.layout.specs.get(result.name, SpecLayout()).caption
        return own or self._of_spec_file(result).caption or result.description

    def _of_spec_file(self, result: Result) -> SpecLayout:
        """A spec with several corpora has a result for each, and may have one title for all."""
        return self.layout.specs.get(Path(result.spec_file).stem, SpecLayout())

    def unused_titles(self) -> list[str]:
        """The keys under `specs` that name no result, as a misspelt one would."""
        names = {name for result in self.results for name in (result.name, Path(result.spec_file).stem)}
        return [name for name in self.layout.specs if name not in names]

    @cached_property
    def colours(self) -> Colours:
        # The systems of the published tables choose first, as they are the ones most looked at.
        results = sorted(self.results, key=lambda result: result.name not in self.layout.replicating_specs)
        return system_colours([system.system for system in result.systems] for result in results)
