"""The analysis tables as figures."""

from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.analysis.canvas import BLUE, COLOURS, RED, Picture, canvas, log_axis, styled
from esl_lab.lab.analysis.explanations import Explanation

_AXIS_NAMES = {
    "dev_score": "development score",
    "gain": "information gain, bits per row",
    "lost": "score lost without it",
    "mass": "share of the weight",
    "train_seconds": "training time, seconds",
}
_BAR = 0.22
_MARKS = (("o", "-"), ("s", "--"), ("^", ":"))


def _check_columns(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table.columns:
            raise EslError(f"the table has no column {name!r}. {suggestion(name, table.columns)}")


def _axis_name(column: str) -> str:
    return _AXIS_NAMES.get(column, column if "." in column else column.replace("_", " "))


def _bars(labels: Sequence[str], values: Sequence[float], title: str, axis: str) -> Picture:
    picture, axes = canvas(max(7, 5.5 + 0.07 * max(map(len, labels), default=0)), 0.9 + _BAR * len(labels))
    places = np.arange(len(labels))
    axes.barh(places, values, color=[BLUE if value >= 0 else RED for value in values])
    axes.set_yticks(places, labels)
    axes.set(title=title, xlabel=axis, ylim=(max(len(labels), 1) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return picture


@styled
def plot_templates(table: pd.DataFrame, by: str = "mass", top: int = 20) -> Picture:
    """The leading rows of a table of templates, by one of its columns."""
    _check_columns(table, "template", by)
    shown = table.dropna(subset=by).nlargest(top, by)
    labels = (
        shown["template"] if shown["family"].nunique() < 2 else shown["family"] + ": " + shown["template"]
    )
    return _bars(labels.tolist(), shown[by].tolist(), "", _axis_name(by))


@styled
def plot_explanation(explanation: Explanation, top: int = 12) -> Picture:
    """The features that weighed most in one decision. The bars add up to its lead."""
    shown, rest = explanation.features[:top], explanation.features[top:]
    labels = [f"{row.feature} {row.place}".strip() for row in shown.itertuples()]
    values = shown["lead"].tolist()
    if len(rest):
        labels, values = [*labels, f"{len(rest)} others"], [*values, rest["lead"].sum()]
    return _bars(
        labels, values, repr(explanation), f"← for {explanation.rival}     for {explanation.chosen} →"
    )


@styled
def plot_confusions(table: pd.DataFrame, top: int = 15) -> Picture:
    shown = table[:top]
    labels = [f"{row.gold} taken for {row.predicted}" for row in shown.itertuples()]
    return _bars(labels, shown["count"].tolist(), "", "tokens")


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
    axes.set(xlabel=_axis_name(x), ylabel=_axis_name(y))
    axes.grid()
    if handles:
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=len(names) // 17 + 1)


@styled
def plot_curves(
    table: pd.DataFrame, y: str = "dev_score", x: str = "epoch", by: str = "label", log_x: bool = False
) -> Picture:
    """A line for each system: the mean of its runs at each `x`, within a band from the least to the most."""
    _check_columns(table, x, y, by)
    picture, axes = canvas(6.4, 3.6)
    handles, names = [], []
    table = table.dropna(subset=[x, y])
    for (name, rows), (colour, marker, dashes) in zip(
        table.groupby(by, sort=False), _styles(table, by), strict=False
    ):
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
    _check_columns(runs, "score", "train_seconds", by)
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
