"""A study's history, importances and slices."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from optuna.trial import FrozenTrial, TrialState, create_trial

from esl_lab.files import atomic_write
from esl_lab.lab.studies.search import reached
from esl_lab.lab.studies.space import Axis

STYLE: Any = {
    # A label such as $x$ stays text.
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.use": True,
}
_MARKS: dict[TrialState, dict[str, Any]] = {
    TrialState.COMPLETE: {"label": "finished", "color": "C0", "marker": "o"},
    TrialState.PRUNED: {"label": "pruned, at its best so far", "color": "0.6", "marker": "x"},
}


def _scatter(plot: Any, trials: Sequence[FrozenTrial], positions: Mapping[int, float]) -> None:
    groups = [([t for t in trials if t.state == state], marks) for state, marks in _MARKS.items()]
    own = {
        "label": "the spec's own settings",
        "marker": "s",
        "s": 110,
        "facecolors": "none",
        "edgecolors": "C3",
    }
    for group, marks in [*groups, (trials[:1], own)]:
        if shown := [trial for trial in group if trial.number in positions]:
            plot.scatter([positions[t.number] for t in shown], [reached(t) for t in shown], **marks)


def _history(label: str, trials: Sequence[FrozenTrial]) -> Figure:
    figure = Figure((7, 4))
    plot = figure.subplots()
    _scatter(plot, trials, {trial.number: trial.number for trial in trials})
    finished = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    best = np.maximum.accumulate([trial.value or 0.0 for trial in finished])
    plot.step(
        [*(t.number for t in finished), trials[-1].number],
        [*best, best[-1]],
        "C1",
        where="post",
        label="best so far",
    )
    plot.set(title=f"{label}: history", xlabel="trial", ylabel="development score")
    plot.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    return figure


def importances(trials: Sequence[FrozenTrial], axes: Sequence[Axis]) -> dict[str, float]:
    """Each setting's share of the variance in score, by fANOVA. Without the pruned trials, a setting that
    ruins the score would seem not to matter, so they count at their best."""
    usable = [trial for trial in trials if len(trial.params) == len(axes) and reached(trial) is not None]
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


def _importances(label: str, shares: Mapping[str, float]) -> Figure:
    figure = Figure((7, 1.4 + 0.4 * max(len(shares), 1)))
    plot = figure.subplots()
    bars = plot.barh(list(shares)[::-1], list(shares.values())[::-1], height=0.6)
    plot.bar_label(bars, fmt="%.2f", padding=3)
    plot.set(
        title=f"{label}: importances", xlabel="share of the variance in development score", xlim=(0, 1.08)
    )
    if not shares:
        plot.set_yticks([])
        plot.text(0.5, 0.5, "too few different scores to tell", ha="center", transform=plot.transAxes)
    return figure


def plain_log_axis(plot: Any) -> None:
    """matplotlib's own labels for a log axis are mathtext, which `STYLE` turns off."""
    plot.set_xscale("log")
    low, high = plot.get_xlim()
    plot.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 300 else (1, 2, 5)))
    plot.xaxis.set_major_formatter("{x:g}")
    plot.xaxis.set_minor_formatter(NullFormatter())


def _slices(label: str, trials: Sequence[FrozenTrial], axes: Sequence[Axis]) -> Figure:
    n_columns = min(len(axes), 4)
    n_rows = -(-len(axes) // n_columns)
    figure = Figure((max(6.0, 1 + 3.0 * n_columns), 0.8 + 3 * n_rows))
    plots = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False)
    for plot, axis in zip(plots.flat, axes, strict=False):
        known = {t.number: t.params[axis.key] for t in trials if axis.key in t.params}
        _scatter(plot, trials, {n: axis.distribution.to_internal_repr(param) for n, param in known.items()})
        plot.set_xlabel(axis.key)
        if axis.choices is not None:
            plot.set_xticks(range(len(axis.choices)), [name[-24:] for name in axis.choices])
            plot.set_xlim(-0.5, len(axis.choices) - 0.5)
        elif getattr(axis.distribution, "log", False):
            plain_log_axis(plot)
        elif isinstance(axis.distribution, optuna.distributions.IntDistribution):
            plot.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for plot in plots.flat[len(axes) :]:
        plot.set_visible(False)
    for plot in plots[:, 0]:
        plot.set_ylabel("development score")
    figure.suptitle(f"{label}: slices")
    figure.legend(
        *plots[0, 0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
        fontsize="small",
    )
    return figure


def study_figures(label: str, trials: Sequence[FrozenTrial], axes: Sequence[Axis]) -> dict[str, Figure]:
    scored = [trial for trial in trials if reached(trial) is not None]
    with rc_context(STYLE):
        return {
            "history": _history(label, scored),
            "importances": _importances(label, importances(scored, axes)),
            "slices": _slices(label, scored, axes),
        }


def save_figures(figures: Mapping[str, Figure], folder: Path) -> list[Path]:
    paths = [folder / f"{name}.png" for name in figures]
    for path, figure in zip(paths, figures.values(), strict=True):
        with rc_context(STYLE), atomic_write(path) as file:
            figure.savefig(file, format="png", dpi=110)
    return paths
