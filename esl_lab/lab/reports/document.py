"""The order of the report: the scorecard, the published tables, the project's own findings, and details."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from esl_lab.lab.reports.comparisons import comparison_part, pairs_table
from esl_lab.lab.reports.markup import Block, Part, TemplateList, Terms
from esl_lab.lab.reports.pairs import pairs_of
from esl_lab.lab.reports.plots import Plotter
from esl_lab.lab.reports.pretrained import pretrained_table
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.scorecard import Finding
from esl_lab.lab.reports.scorecard_part import scorecard_part
from esl_lab.lab.reports.spec_tables import spec_table
from esl_lab.lab.reports.tables import laid_out_table
from esl_lab.lab.reports.terms import definitions
from esl_lab.lab.results.systems import Result

DETAILS = "details"
_TEMPLATES_SHOWN = 40


def report_of(project: Project, found: Sequence[Finding]) -> Part:
    layout, plotter = project.layout, Plotter(project)
    terms = Part("terms", "Terms", [Terms(definitions(project))])
    parts = []
    if found:
        published = list(_laid_out(project, plotter, is_replication=True))
        parts += [scorecard_part(project, found, plotter), terms]
        parts.append(Part("published", "The published tables, as published and as measured", published))
    own = list(_laid_out(project, plotter, is_replication=False))
    # The specs that have titles come first, in the order of those.
    order = {name: place for place, name in enumerate(layout.specs)}
    results = sorted(project.results, key=lambda result: order.get(Path(result.spec_file).stem, len(order)))
    every_pair: list[Block] = []
    for name, comparison in layout.comparisons.items():
        if pairs := pairs_of(layout, results, comparison):
            own.append(comparison_part(project, name, pairs, plotter))
            every_pair.append(pairs_table(project, name, pairs))
    if pretrained := pretrained_table(project):
        own.append(pretrained)
    conclusions = [Part("findings", layout.own_heading, own), Part("pairs", "Each pair", every_pair)]
    details = Part(DETAILS, "Each experiment", [_details(project, result, plotter) for result in results])
    # Until a project lays out tables of its own, its scores are in the details, which then come first.
    parts += [*conclusions, details] if layout.tables else [details, *conclusions]
    if not found:
        parts.append(terms)
    return Part("report", layout.title, [part for part in parts if part.blocks], layout.introduction)


def _laid_out(project: Project, plotter: Plotter, is_replication: bool) -> Iterator[Block]:
    for name, table in project.layout.tables.items():
        if table.is_replication != is_replication:
            continue
        yield laid_out_table(project, name, table)
        if table.filter_curves:
            systems = {label: project.row(line).trained for label, line in table.rows.items()}
            yield from plotter.filters(name, {label: system for label, system in systems.items() if system})


def _details(project: Project, result: Result, plotter: Plotter) -> Part:
    blocks = [spec_table(project, result), *plotter.of_spec(result), *_template_lists(project, result)]
    return Part(f"spec-{result.name}", project.title(result), list(blocks))


def _template_lists(project: Project, result: Result) -> Iterator[Block]:
    """The conjunctions of each system that has any, outside grids. EFG's are in order of gain."""
    for system in result.measured:
        for family, gains in system.templates.items():
            conjunctions = [(text, gain) for text, gain in gains.items() if " " in text]
            if conjunctions and not system.runs[0].point:
                title = f"{project.layout.name(*system.key)}: {family}"
                yield TemplateList(title, len(conjunctions), conjunctions[:_TEMPLATES_SHOWN])
