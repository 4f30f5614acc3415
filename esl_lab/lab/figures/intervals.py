"""Differences with their intervals, as a forest plot."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, StrMethodFormatter, SymmetricalLogLocator

from esl_lab.lab.figures.canvas import GREY, Picture, shortened, styled
from esl_lab.metrics.significance import Difference

_WIDEST_LINEAR_RANGE = 5
"""In points. Beyond it, a tagger's hundredths would be lost beside a coreference system's whole points."""
_LINEAR_PART = 0.1


@dataclass(frozen=True)
class Interval:
    panel: str
    label: str
    difference: Difference
    colour: str
    verdict: str


@styled
def plot_intervals(intervals: Sequence[Interval], markers: dict[str, str]) -> Picture:
    """A row for each label. `markers` has one for each verdict."""
    labels = list(dict.fromkeys(interval.label for interval in intervals))
    titles = list(dict.fromkeys(interval.panel for interval in intervals))
    picture = Picture((4.2 + 2.9 * len(titles), 1.3 + 0.23 * len(labels)), layout="constrained")
    panels = picture.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0]
    for interval in intervals:
        axes, place = panels[titles.index(interval.panel)], labels.index(interval.label)
        difference = interval.difference
        axes.plot([difference.low, difference.high], [place, place], color=interval.colour)
        axes.plot(difference.points, place, **_mark(markers[interval.verdict], interval.colour))
    reach = max(max(-interval.difference.low, interval.difference.high) for interval in intervals)
    for axes, title in zip(panels, titles, strict=True):
        _draw_axis(axes, title, is_logarithmic=reach > _WIDEST_LINEAR_RANGE)
    panels[0].set_yticks(range(len(labels)), [shortened(label, 64) for label in labels])
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    keys = [Line2D([], [], label=verdict, **_mark(marker, GREY)) for verdict, marker in markers.items()]
    picture.legend(handles=keys, loc="outside lower right", ncols=len(keys))
    return picture


def _mark(marker: str, colour: str) -> dict:
    """A circle is left open, as it stands for no verdict."""
    face = "white" if marker == "o" else colour
    return {"marker": marker, "color": colour, "markerfacecolor": face, "markersize": 6, "linestyle": ""}


def _draw_axis(axes: Axes, title: str, is_logarithmic: bool) -> None:
    if is_logarithmic:
        axes.set_xscale("symlog", linthresh=_LINEAR_PART, linscale=0.7)
        axes.xaxis.set_major_locator(SymmetricalLogLocator(base=10, linthresh=_LINEAR_PART))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.axvline(0, color="#374151", linewidth=0.8, zorder=1)
    scale = f", on a log scale beyond ±{_LINEAR_PART}" if is_logarithmic else ""
    axes.set(title=shortened(title, 44), xlabel=f"points{scale}")
    axes.tick_params(axis="y", length=0)
    axes.grid()
