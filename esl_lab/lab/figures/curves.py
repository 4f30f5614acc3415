"""Tables of runs as learning curves, and as score against time."""

from collections.abc import Iterable
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from esl_lab.lab.figures.canvas import (
    COLOURS,
    Picture,
    axis_name,
    canvas,
    check_columns,
    log_axis,
    styled,
)
from esl_lab.lab.results.frames import with_stopped_runs

_MARKS = (("o", "-"), ("s", "--"), ("^", ":"))


def _styles(table: pd.DataFrame, by: str) -> Iterable[tuple[str, str, str]]:
    """A colour, marker and dashes for each group: a colour to a system and a mark to a variant, if enough."""
    if by == "label" and {"system", "variant"} <= set(table.columns):
        groups = table.drop_duplicates(by)
        systems, variants = (pd.factorize(groups[name])[0] for name in ("system", "variant"))
        if systems.max(initial=0) < len(COLOURS) and variants.max(initial=0) < len(_MARKS):
            return [
                (COLOURS[system], *_MARKS[variant]) for system, variant in zip(systems, variants, strict=True)
            ]
    return cycle((colour, *marks) for marks in _MARKS for colour in COLOURS)


def _finish(axes: Axes, x: str, y: str, handles: list, names: list[str]) -> None:
    axes.set(xlabel=axis_name(x), ylabel=axis_name(y))
    axes.grid()
    if handles:
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=len(names) // 17 + 1)


@styled
def plot_curves(
    table: pd.DataFrame, y: str = "dev_score", x: str = "epoch", by: str = "label", log_x: bool = False
) -> Picture:
    """A line for each system: the mean of its runs at each `x`, within a band from the least to the most.

    Over epochs, a run that stopped early counts with its last value.
    """
    check_columns(table, x, y, by)
    picture, axes = canvas(6.4, 3.6)
    handles, names = [], []
    table = table.dropna(subset=[x, y])
    styles = _styles(table, by)
    if x == "epoch":
        table = with_stopped_runs(table, y, by)
    for (name, rows), (colour, marker, dashes) in zip(table.groupby(by, sort=False), styles, strict=False):
        line = rows.groupby(x)[y].agg(["mean", "min", "max"])
        handles += axes.plot(line.index, line["mean"], dashes, color=colour, marker=marker, markersize=3)
        axes.fill_between(line.index, line["min"], line["max"], color=colour, alpha=0.15, linewidth=0)
        names.append(str(name))
    if log_x:
        log_axis(axes)
    elif pd.api.types.is_integer_dtype(table[x]):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _finish(axes, x, y, handles, names)
    return picture


@styled
def plot_score_against_time(runs: pd.DataFrame, by: str = "label") -> Picture:
    """A point for each system: its mean score and training time, with the range of its runs' scores."""
    check_columns(runs, "score", "train_seconds", by)
    picture, axes = canvas(6.4, 3.6)
    handles, names = [], []
    for (name, rows), (colour, marker, _) in zip(
        runs.groupby(by, sort=False), _styles(runs, by), strict=False
    ):
        seconds, scores = max(rows["train_seconds"].mean(), 0.001), rows["score"]
        axes.vlines(seconds, scores.min(), scores.max(), color=colour, linewidth=1)
        handles += axes.plot(seconds, scores.mean(), marker, color=colour, markersize=7)
        names.append(str(name))
    if handles:
        log_axis(axes)
    _finish(axes, "train_seconds", "score", handles, names)
    return picture
