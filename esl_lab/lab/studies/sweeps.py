"""The points of a spec's grids and ablations, drawn."""

from collections import defaultdict
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes

from esl_lab.lab.analysis.canvas import BLUE, COLOURS, RED, Picture, panels, styled
from esl_lab.lab.runner import SpecRuns
from esl_lab.lab.studies import study_folder
from esl_lab.lab.systems import System, as_text, label_of

Line = dict[str, float]
"""A mean score for each value of a key."""


def _mean(runs: SpecRuns, system: System, part: str) -> float | None:
    own = [run for run in runs.records if (run.system, run.variant) == (system.name, system.variant)]
    scores = [run.evaluations[part].score for run in own if part in run.evaluations]
    return fmean(scores) if scores else None


def _lines(runs: SpecRuns) -> dict[tuple[str, str], dict[str, Line]]:
    """For each key and scored part, each system's line. A grid is drawn along its first key."""
    found: dict[tuple[str, str], dict[str, Line]] = defaultdict(lambda: defaultdict(dict))
    for declared in runs.spec.declared:
        grid = [key for key, values in declared.options.grid.items() if values]
        for system in declared.points():
            keys = grid[:1] * ("without" not in system.point or "without" in grid) + ["without"] * bool(
                declared.options.ablate
            )
            for key in keys:
                rest = {name: value for name, value in system.point.items() if name != key}
                label = label_of(system.name, replace(system, point=rest).variant)
                for part in ("dev", "train"):
                    if (score := _mean(runs, system, part)) is not None:
                        found[key, part][label][as_text(system.point.get(key, ""))] = score
    return found


def _draw_curves(plot: Axes, lines: dict[str, Line], colours: dict[str, str]) -> None:
    values = list(dict.fromkeys(value for line in lines.values() for value in line))
    is_numeric = all(value.replace(".", "", 1).isdecimal() for value in values)
    if is_numeric:
        values.sort(key=float)
    for label, line in lines.items():
        shown = [value for value in values if value in line]
        places = [values.index(value) for value in shown]
        plot.plot(
            places, [line[value] for value in shown], "o-", markersize=4, label=label, color=colours[label]
        )
    plot.set_xticks(
        range(len(values)), [value[-24:] for value in values], rotation=90 * (len("".join(values)) > 32)
    )
    plot.grid()


def _draw_losses(plot: Axes, lines: dict[str, Line]) -> None:
    lost = {
        f"{name} ({label})" if len(lines) > 1 else name: line[""] - score
        for label, line in lines.items()
        for name, score in line.items()
        if name and "" in line
    }
    bars = plot.barh(
        list(lost), list(lost.values()), 0.6, color=[BLUE if x >= 0 else RED for x in lost.values()]
    )
    plot.bar_label(bars, fmt="%.2f", padding=3)
    plot.margins(x=0.2)
    plot.invert_yaxis()


@styled
def plot_sweeps(runs: SpecRuns) -> Picture:
    """A panel for each key that is varied, with its values evenly spaced."""
    lines = _lines(runs)
    labels = dict.fromkeys(label for group in lines.values() for label in group)
    colours = dict(zip(labels, cycle(COLOURS)))
    picture, plots = panels(len(lines), width=4.2)
    for plot, ((key, part), group) in zip(plots, lines.items(), strict=True):
        score = "development score" if part == "dev" else "training score"
        if any("" in line for line in group.values()):
            _draw_losses(plot, group)
            plot.set(xlabel=f"{score} lost without it")
        else:
            _draw_curves(plot, group, colours)
            plot.set(xlabel=key, ylabel=score)
    drawn = {line.get_label(): line for plot in plots for line in plot.get_lines()}
    if drawn:
        picture.legend(
            list(drawn.values()),
            list(map(str, drawn)),
            loc="outside lower center",
            ncols=min(6, 2 * len(plots)),
        )
    plots[0].set_title(runs.spec.name)
    return picture


def save_sweeps(runs: SpecRuns) -> Path:
    path = study_folder(runs.spec.name) / "sweep.png"
    plot_sweeps(runs).save_png(path)
    return path
