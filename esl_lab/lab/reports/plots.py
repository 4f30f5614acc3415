"""The report's plots of runs: learning curves, filters, score against time, and sweeps."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence

import pandas as pd

from esl_lab.errors import EslWarning
from esl_lab.lab.figures.canvas import Picture
from esl_lab.lab.figures.curves import plot_curves_by_variant, plot_filters, plot_score_against_time
from esl_lab.lab.reports.markup import Plot
from esl_lab.lab.reports.project import Project
from esl_lab.lab.results.frames import Runs, curve_table, run_table
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.studies.sweeps import plot_sweeps

_MOST_LINES = 14
_BAND = "A line is the mean of a system's runs, and its band goes from the lowest run to the highest."
_STOPPED = "A run that stopped early counts with its last value."


class Plotter:
    """Draws a project's plots, and gives each a file name of its own."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._names: set[str] = set()

    def plot(self, name: str, title: str, caption: str, picture: Picture) -> Plot:
        name = stem = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
        while name.lower() in self._names:
            name = f"{stem}_{len(self._names)}" if name == stem else f"{name}_"
        self._names.add(name.lower())
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing")
            svg = picture.to_svg()
            # Laying it out is half the work, and need not be done again.
            picture.set_layout_engine("none")
            pdf = picture.to_pdf()
        if any("Glyph" in str(warning.message) for warning in caught):
            message = "matplotlib's font lacks some letters of a name, which the PDF figures show as boxes."
            warnings.warn(f"{message} Set font.family in a matplotlibrc file.", EslWarning, stacklevel=1)
        return Plot(name, title, caption, svg, pdf)

    def filters(self, name: str, systems: Mapping[str, SystemResult]) -> Iterator[Plot]:
        """For those of the systems, by their labels, that filter and rank."""
        curves = _labelled(systems, curve_table)
        if "upper_bound" in curves.columns:
            caption = (
                "The filters say where a phrase may start and end. The upper bound is the F1 of a perfect "
                f"ranker of the candidates that they leave. {_BAND} {_STOPPED}"
            )
            picture = plot_filters(curves, self._project.colours)
            yield self.plot(f"{name}_filters", "The filters, epoch by epoch", caption, picture)

    def of_spec(self, result: Result) -> Iterator[Plot]:
        """Grids and ablations are drawn as such, and the other systems side by side."""
        trained = [system for system in result.measured if not system.predictions]
        systems = [system for system in trained if not system.runs[0].point]
        if len(systems) < len(trained):
            runs = [run for system in trained for run in system.runs]
            picture = plot_sweeps(runs, colours=self._project.colours, name_of=self._project.layout.name)
            yield self.plot(f"{result.name}_sweeps", "Sweeps", "Each point is the mean of its runs.", picture)
            if len(systems) < 2:
                return
        if systems:
            yield from self._side_by_side(result, systems)

    def _side_by_side(self, result: Result, systems: Sequence[SystemResult]) -> Iterator[Plot]:
        layout, colours = self._project.layout, self._project.colours
        some = f" The first {_MOST_LINES} systems are drawn." if len(systems) > _MOST_LINES else ""
        by_label = {layout.name(*system.key): system for system in systems[:_MOST_LINES]}
        curves = _labelled(by_label, curve_table)
        if curves["dev_score"].notna().any():
            variants = curves["variant"].map(layout.variant_name)
            curves = curves.assign(label=curves["system"].map(layout.name), variant=variants)
            picture = plot_curves_by_variant(curves, systems[0].metric, colours)
            yield self.plot(f"{result.name}_curves", "Learning curves", f"{_BAND} {_STOPPED}{some}", picture)
        yield from self.filters(result.name, by_label)
        picture = plot_score_against_time(_labelled(by_label, run_table), colours=colours)
        caption = (
            f"A point is the mean of a system's runs, and its bar goes from the lowest to the highest.{some}"
        )
        yield self.plot(f"{result.name}_time", "Score against training time", caption, picture)


def _labelled(
    systems: Mapping[str, SystemResult], make_table: Callable[[Runs], pd.DataFrame]
) -> pd.DataFrame:
    """The systems' runs as one table, under the labels that readers see."""
    tables = [make_table(system.runs).assign(label=label) for label, system in systems.items()]
    # A system without epochs has no curve, and its empty table would turn the epochs into objects.
    return pd.concat([table for table in tables if len(table)] or [make_table([])], ignore_index=True)
