"""The points of a spec's grids and ablations, drawn."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes

from esl_lab.lab.figures.canvas import GREY, Picture, panels, styled
from esl_lab.lab.figures.colours import Colours, system_colours, variant_marks
from esl_lab.lab.results.systems import SystemResult, by_system
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.systems import as_text, label_of, variant_of
from esl_lab.lab.studies import study_folder

Line = dict[str, float]
"""A mean score for each value of a key."""
Lines = dict[tuple[str, str], Line]
"""By system and variant."""
Namer = Callable[[str, str], str]
"""From a system and a variant to their label."""


def _lines(records: Sequence[RunRecord]) -> dict[tuple[str, str], Lines]:
    """For each key and scored part, each system's line. A grid is drawn along its first key."""

    def label_without(system: SystemResult, key: str) -> tuple[str, str]:
        point = system.runs[0].point
        declared = system.variant.removesuffix(variant_of("", point)).removesuffix(", ")
        rest = {name: value for name, value in point.items() if name != key}
        return system.system, variant_of(declared, rest)

    systems = by_system(records)
    ablated = {label_without(system, "without") for system in systems if "without" in system.runs[0].point}
    found: dict[tuple[str, str], Lines] = defaultdict(lambda: defaultdict(dict))
    for system in systems:
        point = system.runs[0].point
        keys = [] if "without" in point else list(point)[:1]
        for key in keys + ["without"] * (label_without(system, "without") in ablated):
            for part in ("dev", "train"):
                if scores := system.scores(part):
                    found[key, part][label_without(system, key)][as_text(point.get(key, ""))] = fmean(scores)
    return found


def _draw_curves(plot: Axes, lines: Lines, styles: dict[tuple[str, str], dict]) -> None:
    values = list(dict.fromkeys(value for line in lines.values() for value in line))
    is_numeric = all(value.replace(".", "", 1).isdecimal() for value in values)
    if is_numeric:
        values.sort(key=float)
    for label, line in lines.items():
        shown = [value for value in values if value in line]
        places = [values.index(value) for value in shown]
        plot.plot(places, [line[value] for value in shown], markersize=4, **styles[label])
    ticks = ["none" if value == as_text(None) else value[-24:] for value in values]
    plot.set_xticks(range(len(values)), ticks, rotation=90 * (len("".join(values)) > 32))
    plot.grid()


def _draw_losses(plot: Axes, lines: Lines, name_of: Namer) -> None:
    lost = {
        f"{name} ({name_of(*label)})" if len(lines) > 1 else name: line[""] - score
        for label, line in lines.items()
        for name, score in line.items()
        if name and "" in line
    }
    bars = plot.barh(list(lost), list(lost.values()), 0.6, color=GREY)
    plot.bar_label(bars, fmt="%.2f", padding=3)
    plot.margins(x=0.2)
    plot.invert_yaxis()


@styled
def plot_sweeps(
    records: Sequence[RunRecord], title: str = "", colours: Colours | None = None, name_of: Namer = label_of
) -> Picture:
    """A panel for each key that is varied, with its values evenly spaced."""
    lines = _lines(records)
    labels = dict.fromkeys(label for group in lines.values() for label in group)
    colours = colours or system_colours([[system for system, _ in labels]])
    marks = variant_marks(variant for _, variant in labels)
    styles = {
        (system, variant): {
            "label": name_of(system, variant).replace("=null", "=none"),
            "color": colours[system],
            "marker": marks[variant][0],
            "linestyle": marks[variant][1],
        }
        for system, variant in labels
    }
    picture, plots = panels(len(lines), width=4.2)
    for plot, ((key, part), group) in zip(plots, lines.items(), strict=True):
        score = "development score" if part == "dev" else "training score"
        if any("" in line for line in group.values()):
            _draw_losses(plot, group, name_of)
            plot.set(xlabel=f"{score} lost without it")
        else:
            _draw_curves(plot, group, styles)
            plot.set(xlabel=key, ylabel=score)
    drawn = {line.get_label(): line for plot in plots for line in plot.get_lines()}
    if drawn:
        picture.legend(
            list(drawn.values()),
            list(map(str, drawn)),
            loc="outside lower center",
            ncols=min(4, 2 * len(plots)),
        )
    plots[0].set_title(title)
    return picture


def save_sweeps(name: str, records: Sequence[RunRecord]) -> Path:
    path = study_folder(name) / "sweep.png"
    plot_sweeps(records, name).save_png(path)
    return path
