"""What to try next, and when to give a trial up. Both follow from the earlier batches alone."""

from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from esl_lab.lab.specs.sections import Tuning
from esl_lab.lab.studies.space import Axis
from esl_lab.learners.monitor import MAIN_STAGE

_MIN_TRIALS_TO_PRUNE = 3
_DRAWS_FOR_A_NEW_POINT = 20

Params = dict[str, Any]


def propose(
    axes: Sequence[Axis], earlier: Sequence[FrozenTrial], count: int, tuning: Tuning, first: Params
) -> list[Params]:
    """The parameters of the next `count` trials. Trial 0 gets `first`.

    Optuna stores no sampler state, so each trial has a sampler of its own, seeded by its number.
    """
    distributions = {axis.key: axis.distribution for axis in axes}
    study = optuna.create_study(direction="maximize")
    # A trial that lacks a parameter would take it out of the joint model.
    study.add_trials([trial for trial in earlier if len(trial.params) == len(axes)])
    tried = [trial.params for trial in earlier]
    for number in range(len(earlier), len(earlier) + count):
        params = first
        for draw in range(_DRAWS_FOR_A_NEW_POINT if number else 0):
            seed = int(np.random.SeedSequence([tuning.seed, number, draw]).generate_state(1)[0])
            n_random = min(10, max(4, 2 * len(axes)))
            study.sampler = (
                optuna.samplers.TPESampler(seed=seed, n_startup_trials=n_random)
                if draw < 2
                else optuna.samplers.RandomSampler(seed)
            )
            drawn = study.ask(distributions).params
            params = {axis.key: axis.rounded(drawn[axis.key]) for axis in axes}
            if params not in tried:
                break
        tried.append(params)
    return tried[len(earlier) :]


def thresholds(earlier: Sequence[FrozenTrial], tuning: Tuning) -> dict[str, float]:
    """By `epoch_key`, the best score so far that a trial needs in order to go on.

    It stops if it is below the median of the finished trials, and would not pass the best of them even with
    the largest gain that any made after that epoch. The median alone would stop large margins, which start
    slowly.
    """
    finished = [t for t in earlier if t.state == TrialState.COMPLETE and t.intermediate_values]
    if not tuning.prune or len(finished) < _MIN_TRIALS_TO_PRUNE:
        return {}
    curves = [trial.intermediate_values for trial in finished]
    finals = [max(curve.values()) for curve in curves]
    needed = {}
    for epoch in range(tuning.warmup_epochs + 1, max(map(max, curves))):
        so_far = [max((score for at, score in curve.items() if at <= epoch), default=0.0) for curve in curves]
        largest_gain = max(final - score for final, score in zip(finals, so_far, strict=True))
        needed[f"{MAIN_STAGE}:{epoch}"] = min(median(so_far), max(finals) - largest_gain)
    return needed


def reached(trial: FrozenTrial) -> float | None:
    """A finished trial's score, or a pruned one's best."""
    if trial.state == TrialState.COMPLETE:
        return trial.value
    return max(trial.intermediate_values.values(), default=None)
