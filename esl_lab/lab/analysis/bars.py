"""Templates, explanations and confusions as bars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from esl_lab.lab.analysis.explanations import Explanation
from esl_lab.lab.figures.canvas import (
    BLUE,
    RED,
    Picture,
    axis_name,
    canvas,
    check_columns,
    styled,
)

_BAR = 0.22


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
    """A bar for each of the leading templates.

    Parameters
    ----------
    table
        A table of templates, such as `template_table` or `template_losses` gives.
    by
        The column to rank and draw.
    top
        How many bars to draw.

    Examples
    --------
    >>> figure = analysis.plot_templates(analysis.template_table(model), by="gain")
    """
    check_columns(table, "template", by)
    shown = table.dropna(subset=by).nlargest(top, by)
    labels = (
        shown["template"] if shown["family"].nunique() < 2 else shown["family"] + ": " + shown["template"]
    )
    return _bars(labels.tolist(), shown[by].tolist(), "", axis_name(by))


@styled
def plot_explanation(explanation: Explanation, top: int = 12) -> Picture:
    """The features that weighed most in one decision. The bars add up to its lead.

    Parameters
    ----------
    explanation
        One of the decisions that `explain` returned.
    top
        How many features to show.

    Examples
    --------
    >>> figure = analysis.plot_explanation(analysis.explain(model, dev)[0])
    """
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
    """A bar for each of the commonest confusions.

    Parameters
    ----------
    table
        A table from `confusions`.
    top
        How many bars to draw.

    Examples
    --------
    >>> figure = analysis.plot_confusions(analysis.confusions(model, dev))
    """
    shown = table[:top]
    labels = [f"{row.gold} taken for {row.predicted}" for row in shown.itertuples()]
    return _bars(labels, shown["count"].tolist(), "", "tokens")
