"""Tables of runs as learning curves, and as score against time."""

from collections.abc import Iterable
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from esl_lab.lab.figures.canvas import (
    COLOURS,
    Picture,
    axis_name,
    canvas,
    check_columns,
    log_axis,
    panels,
    shortened,
    styled,
)
from esl_lab.lab.figures.colours import Colours, system_colours, variant_marks
from esl_lab.lab.results.frames import with_stopped_runs

FILTER_CURVES = {
    "start_precision": "Start filter's precision",
    "end_precision": "End filter's precision",
    "upper_bound": "Upper bound on F1",
    "start_recall": "Start filter's recall",
    "end_recall": "End filter's recall",
    "dev_score": "F1",
}

_LOG_RANGE = 8

Styles = dict[object, tuple[str, str, str]]
"""A colour, a marker and dashes for each group of rows."""


def _styles(table: pd.DataFrame, by: str, colours: Colours | None) -> Styles:
    """Groups that are systems have their system's colour and their variant's mark."""
    groups = table.dropna(subset=by).drop_duplicates(by)
    if by in ("label", "system") and {"system", "variant"} <= set(table.columns):
        colours = colours or system_colours([list(groups["system"])])
        variants = list(groups["variant"]) if by == "label" else [""] * len(groups)
        marks = variant_marks(variants)
        return {
            name: (colours[system], *marks[variant])
            for name, system, variant in zip(groups[by], groups["system"], variants, strict=True)
        }
    unlike = cycle((colour, *marks) for marks in variant_marks("abc").values() for colour in COLOURS)
    return dict(zip(groups[by], unlike, strict=False))


def _draw_curves(
    axes: Axes, table: pd.DataFrame, y: str, x: str, by: str, styles: Styles
) -> dict[str, Line2D]:
    table, lines = table.dropna(subset=[x, y]), {}
    if x == "epoch":
        table = with_stopped_runs(table, y, by)
    for name, rows in table.groupby(by, sort=False):
        colour, marker, dashes = styles[name]
        line = rows.groupby(x)[y].agg(["mean", "min", "max"])
        (lines[str(name)],) = axes.plot(
            line.index, line["mean"], dashes, color=colour, marker=marker, markersize=3
        )
        axes.fill_between(line.index, line["min"], line["max"], color=colour, alpha=0.15, linewidth=0)
    if pd.api.types.is_integer_dtype(table[x]):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.set_xlabel(axis_name(x))
    axes.grid()
    return lines


def _names(labels: Iterable[str]) -> list[str]:
    return [shortened(label, 48) for label in labels]


def _legend_beside(axes: Axes, lines: dict[str, Line2D]) -> None:
    if lines:
        columns = len(lines) // 17 + 1
        axes.legend(lines.values(), _names(lines), loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)


def _legend_below(picture: Picture, lines: dict[str, Line2D]) -> None:
    names = _names(lines)
    # A key takes about half an inch, and a letter a fifteenth.
    columns = max(1, int(picture.get_figwidth() / (0.6 + max(map(len, names), default=0) / 15)))
    picture.legend(lines.values(), names, loc="outside lower center", ncols=columns)


@styled
def plot_curves(
    table: pd.DataFrame, y: str = "dev_score", x: str = "epoch", by: str = "label", log_x: bool = False
) -> Picture:
    """A line for each system: the mean of its runs at each `x`, within a band from the least to the most.

    Over epochs, a run that stopped early counts with its last value.

    Parameters
    ----------
    table
        A `curve_table` or a `run_table`.
    y
        The column for the vertical axis.
    x
        The column for the horizontal axis.
    by
        The column that tells the systems apart.
    log_x
        Give the horizontal axis a logarithmic scale.

    Examples
    --------
    >>> figure = analysis.plot_curves(analysis.curve_table(runs))
    """
    check_columns(table, x, y, by)
    picture, axes = canvas(6.4, 3.6)
    table, y_name = _on_one_part(table) if y == "score" else (table, axis_name(y))
    _legend_beside(axes, _draw_curves(axes, table, y, x, by, _styles(table, by, None)))
    axes.set_ylabel(y_name)
    if log_x:
        log_axis(axes)
    return picture


@styled
def plot_curves_by_variant(curves: pd.DataFrame, metric: str, colours: Colours) -> Picture:
    """Learning curves in a panel for each variant, so that colour alone can tell the systems apart."""
    curves = curves.dropna(subset="dev_score")
    variants = curves.groupby("variant", sort=False)
    picture, plots = panels(
        len(variants), width=3.0 if len(variants) > 2 else 4.2, height=2.6, share_y=True, most_in_a_row=3
    )
    styles = _styles(curves.assign(variant=""), "label", colours)
    lines: dict[str, Line2D] = {}
    for place, (axes, (variant, rows)) in enumerate(zip(plots, variants, strict=True)):
        lines |= _draw_curves(axes, rows, "dev_score", "epoch", "label", styles)
        axes.set_title(shortened(str(variant), 38))
        if place % 3 == 0:
            axes.set_ylabel(f"development {metric}")
    _legend_below(picture, lines)
    return picture


@styled
def plot_filters(curves: pd.DataFrame, colours: Colours | None = None) -> Picture:
    """How well the start and end filters do on development data after each epoch, and what they allow.

    Parameters
    ----------
    curves
        A `curve_table` of runs that filter and rank.
    colours
        A colour for each system's label.

    Examples
    --------
    >>> figure = analysis.plot_filters(analysis.curve_table("clauses_en"))  # doctest: +SKIP
    """
    check_columns(curves, *FILTER_CURVES)
    curves = curves.dropna(subset="upper_bound")
    picture, plots = panels(len(FILTER_CURVES), width=3.0, height=2.4, most_in_a_row=3)
    styles = _styles(curves, "label", colours)
    lines: dict[str, Line2D] = {}
    for axes, (column, title) in zip(plots, FILTER_CURVES.items(), strict=True):
        lines |= _draw_curves(axes, curves, column, "epoch", "label", styles)
        axes.set_title(title)
    for axes in plots[::3]:
        axes.set_ylabel("% on development data")
    _legend_below(picture, lines)
    return picture


def _on_one_part(runs: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Runs whose scores are all on test data or all on development data, and a name for their axis."""
    if not {"scored_on", "metric"} <= set(runs.columns):
        return runs, "score"
    metric = ", ".join(runs["metric"].dropna().unique())
    if set(runs["scored_on"].dropna()) == {"test"}:
        return runs, f"test {metric}"
    return runs.assign(score=runs.get("dev_score", runs["score"])), f"development {metric}"


@styled
def plot_score_against_time(runs: pd.DataFrame, by: str = "label", colours: Colours | None = None) -> Picture:
    """A point for each system: its mean score and training time, with the range of its runs' scores.

    Unless every run was scored on test data, all of them show their development scores.

    Parameters
    ----------
    runs
        A `run_table`.
    by
        The column that tells the systems apart.
    colours
        A colour for each system's label.

    Examples
    --------
    >>> figure = analysis.plot_score_against_time(analysis.run_table(runs))
    """
    check_columns(runs, "score", "train_seconds", by)
    picture, axes = canvas(7.2, 3.4)
    runs, y_name = _on_one_part(runs)
    styles, points = _styles(runs, by, colours), {}
    for name, rows in runs.groupby(by, sort=False):
        colour, marker, _ = styles[name]
        seconds, scores = max(rows["train_seconds"].mean(), 0.001), rows["score"]
        axes.vlines(seconds, scores.min(), scores.max(), color=colour, linewidth=1)
        (points[str(name)],) = axes.plot(seconds, scores.mean(), marker, color=colour, markersize=7)
    # Over a narrow range, a log scale would have hardly any ticks.
    if points and runs["train_seconds"].max() > _LOG_RANGE * runs["train_seconds"].min():
        log_axis(axes)
    axes.set(xlabel=axis_name("train_seconds"), ylabel=y_name)
    axes.grid()
    _legend_beside(axes, points)
    return picture
