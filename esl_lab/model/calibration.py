"""The temperature at which a CRF's probabilities match how often it is right.

Training with a margin, and without a penalty, makes a CRF too sure of itself. Dividing its scores by one
number mends that (Guo and others, 2017), and changes no prediction.
"""

from collections.abc import Callable

import numpy as np

from esl_lab.corpus.table import Corpus
from esl_lab.learners.base import MARGINALS
from esl_lab.tasks.base import Task

USUAL_TEMPERATURE = 1.75
"""It suits the default settings, and serves where there is no development data."""

_LOWEST, _HIGHEST = 0.25, 16.0
_PRIOR_DEVIATION = 0.3
"""Of the temperature's logarithm. A few development sentences, all right, must not make the model certain."""
_ENOUGH_TOKENS = 20_000
_LEAST_PROBABILITY = 1e-6


def temperature_for(task: Task, dev: Corpus | None, inputs_of: Callable[[Corpus], Corpus]) -> float | None:
    """For a task that has not learned from `dev`. It is `None` if the learner gives no probabilities."""
    learner = task.settings.learner
    if MARGINALS not in learner.learner().needs:
        return None
    if given := getattr(learner, "temperature", None):
        return given
    if dev is None:
        return USUAL_TEMPERATURE
    sample = dev.select(np.arange(0, len(dev), max(dev.n_tokens // _ENOUGH_TOKENS, 1)))
    return _fitted_temperature(task, inputs_of(sample))


def _fitted_temperature(task: Task, dev: Corpus) -> float:
    """The one under which it is likeliest that the right answers are right and the wrong ones wrong."""
    from scipy.optimize import minimize_scalar

    tokens, is_right = task.marked_answers(dev, dev.with_columns(task.predict(dev)))

    def loss(logarithm: float) -> float:
        probabilities = task.probabilities(dev, float(np.exp(logarithm)))[tokens]
        likelihoods = np.where(is_right, probabilities, 1 - probabilities).clip(_LEAST_PROBABILITY)
        prior = ((logarithm - np.log(USUAL_TEMPERATURE)) / _PRIOR_DEVIATION) ** 2 / 2
        return float(prior - np.log(likelihoods).sum())

    best = minimize_scalar(loss, bounds=np.log([_LOWEST, _HIGHEST]), options={"xatol": 0.02})
    return round(float(np.exp(best.x)), 2)
