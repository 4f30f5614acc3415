"""A study's history, importances and slices."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from optuna.trial import FrozenTrial, TrialState, create_trial

from esl_lab.lab.figures.canvas import BLUE, GREY, ORANGE, RED, Picture, canvas, log_axis, panels, styled
from esl_lab.lab.studies.search import reached
from esl_lab.lab.studies.space import Axis

_SCORE = "development score"
_MARKS: dict[TrialState, dict[str, Any]] = {
    TrialState.COMPLETE: {"label": "finished", "color": BLUE, "marker": "o"},
    TrialState.PRUNED: {"label": "pruned, at its best so far", "color": GREY, "marker": "x"},
}
_OWN_MARKS = {
    "label": "the spec's own settings",
    "marker": "s",
    "s": 110,
    "facecolors": "none",
    "edgecolors": RED,
}


def _scatter(plot: Axes, trials: Sequence[FrozenTrial], positions: Mapping[int, float]) -> None:
    groups = [([t for t in trials if t.state == state], marks) for state, marks in _MARKS.items()]
    for group, marks in [*groups, (trials[:1], _OWN_MARKS)]:
        if shown := [trial for trial in group if trial.number in positions]:
            plot.scatter([positions[t.number] for t in shown], [reached(t) or 0.0 for t in shown], **marks)
    plot.grid()


@styled
def plot_history(label: str, trials: Sequence[FrozenTrial]) -> Picture:
    picture, plot = canvas(7, 4)
    _scatter(plot, trials, {trial.number: trial.number for trial in trials})
    finished = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    best = np.maximum.accumulate([trial.value or 0.0 for trial in finished])
    numbers = [trial.number for trial in (*finished, trials[-1])]
    plot.step(numbers, [*best, best[-1]], color=ORANGE, where="post", label="best so far", zorder=0.9)
    plot.set(title=f"{label}: history", xlabel="trial", ylabel=_SCORE)
    plot.xaxis.set_major_locator(MaxNLocator(integer=True))
    picture.legend(loc="outside lower center", ncols=4)
    return picture


def importances(trials: Sequence[FrozenTrial], axes: Sequence[Axis]) -> dict[str, float]:
    """Each setting's share of the variance in score, by fANOVA.

    Pruned trials count at their best: without them, a setting that ruins the score would seem not to matter.
    """
    usable = [trial for trial in trials if len(trial.params) == len(axes)]
    if len({reached(trial) for trial in usable}) < 3:
        return {}
    if len(axes) == 1:
        return {axes[0].key: 1.0}
    study = optuna.create_study(direction="maximize")
    study.add_trials(
        [create_trial(params=t.params, distributions=t.distributions, value=reached(t)) for t in usable]
    )
    evaluator = optuna.importance.FanovaImportanceEvaluator(n_trees=32, seed=0)
    return optuna.importance.get_param_importances(study, evaluator=evaluator)


@styled
def plot_importances(label: str, shares: Mapping[str, float]) -> Picture:
    picture, plot = canvas(7, 1.1 + 0.35 * max(len(shares), 1))
    bars = plot.barh(list(shares)[::-1], list(shares.values())[::-1], height=0.6, color=BLUE)
    plot.bar_label(bars, fmt="%.2f", padding=3)
    plot.set(title=f"{label}: importances", xlabel=f"share of the variance in {_SCORE}", xlim=(0, 1.08))
    if not shares:
        plot.set_yticks([])
        plot.text(0.5, 0.5, "too few different scores to tell", ha="center", transform=plot.transAxes)
    return picture


@styled
def plot_slices(label: str, trials: Sequence[FrozenTrial], axes: Sequence[Axis]) -> Picture:
    picture, plots = panels(len(axes), share_y=True)
    for plot, axis in zip(plots, axes, strict=True):
        known = {t.number: t.params[axis.key] for t in trials if axis.key in t.params}
        _scatter(plot, trials, {n: axis.distribution.to_internal_repr(param) for n, param in known.items()})
        plot.set_xlabel(axis.key)
        if axis.choices is not None:
            plot.set_xticks(range(len(axis.choices)), [name[-24:] for name in axis.choices])
            plot.set_xlim(-0.5, len(axis.choices) - 0.5)
        elif getattr(axis.distribution, "log", False):
            log_axis(plot)
            plot.tick_params(axis="x", labelrotation=45)
        elif isinstance(axis.distribution, optuna.distributions.IntDistribution):
            plot.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    plots[0].set(title=f"{label}: slices", ylabel=_SCORE)
    picture.legend(*plots[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def save_study_plots(
    label: str, trials: Sequence[FrozenTrial], axes: Sequence[Axis], folder: Path
) -> list[Path]:
    scored = [trial for trial in trials if reached(trial) is not None]
    pictures = {
        folder / "history.png": plot_history(label, scored),
        folder / "importances.png": plot_importances(label, importances(scored, axes)),
        folder / "slices.png": plot_slices(label, scored, axes),
    }
    for path, picture in pictures.items():
        picture.save_png(path)
    return list(pictures)
