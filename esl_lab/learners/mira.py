"""MIRA with one constraint, the passive-aggressive learner of Crammer and others (2006) and of MSTParser."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from esl_lab import plugins
from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.errors import SettingsError
from esl_lab.learners.base import LOSS, Learner, loop_for
from esl_lab.learners.problem import Problem, difference
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.validation import Section

_USUAL_MARGIN = 30.0


class MiraOptions(Section):
    margin: float = Field(default=_USUAL_MARGIN, gt=0)
    """By how much the right structure should lead, for each unit of loss. With 0 it would never move."""
    decay: float = Field(default=0.0, ge=0, le=0)
    """MIRA has no weight decay."""
    max_step: float = Field(default=1.0, gt=0)
    """The largest update, in perceptron updates. It is PA-I's C, and limits the harm of a wrong label."""


@plugins.learner
class Mira(Learner):
    """It makes the smallest update that puts the right structure ahead by the margin times the loss."""

    name = "mira"
    options = MiraOptions
    needs = (LOSS,)

    @classmethod
    def defaults(cls, task_defaults: Mapping[str, Any]) -> dict[str, Any]:
        return {**task_defaults, "margin": task_defaults.get("margin") or _USUAL_MARGIN}

    def fit(self, stage: Stage, training: Training) -> Generators:
        if missing := [name for name in ("loss", "weigh") if not hasattr(stage.problem, name)]:
            raise SettingsError(
                "learner.kind",
                f"mira needs {LOSS}: add {' and '.join(missing)} to the methods of "
                f"{type(stage.problem).__name__}, or use the perceptron",
            )
        margin, max_step = float(stage.settings.margin), float(stage.settings.max_step)
        return training.run(stage, partial(loop_for(stage.problem, _learn), stage.problem, margin, max_step))


@kernel
def _scaled(amounts: Floats, size: float) -> Floats:
    scaled = np.empty(len(amounts), np.float32)
    for index in range(len(amounts)):
        scaled[index] = amounts[index] * size
    return scaled


@kernel
def _learn(problem: Problem, margin: float, max_step: float, examples: Ints, first_step: int) -> int:
    """Visit the examples in order, and count the predicted parts that were wrong.

    The textbook step divides by the squared norm of the update. Here a trial update measures that norm, as
    the lead that it gains. This holds for damped templates, kernels, dropout and shared updates alike.
    """
    mistakes, trial = 0, min(max_step, 1.0)
    for index in range(len(examples)):
        example, step = examples[index], first_step + index
        scored = problem.score(example)
        gold = problem.gold(example, scored)
        parts, amounts = difference(gold, problem.decode(example, scored, margin))
        if len(parts) == 0:
            continue
        for amount in amounts:
            mistakes += amount < 0
        lead = problem.weigh(example, scored, parts, amounts)
        shortfall = margin * problem.loss(example, scored, parts, amounts) - lead
        if shortfall <= 0:
            continue
        problem.update(example, scored, parts, _scaled(amounts, trial), step)
        gained = problem.weigh(example, scored, parts, amounts) - lead
        size = min(max_step, trial * shortfall / gained) if gained > 0 else trial
        if size != trial:
            problem.update(example, scored, parts, _scaled(amounts, size - trial), step)
    return mistakes
