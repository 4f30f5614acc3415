"""A conditional random field, trained by AdaGrad on the softmax-margin loss (Gimpel and Smith, 2010)."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from pydantic import Field

from esl_lab import plugins
from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.learners.base import EXPLICIT_FEATURES, MARGINALS, Learner, loop_for
from esl_lab.learners.problem import Likelihood, Problem
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.validation import Section

_USUAL_EPOCHS = 6
"""AdaGrad has converged by then on chunks, tags and trees, from 500 sentences to 12,000."""


class CrfOptions(Section):
    margin: float = Field(default=1.0, ge=0, le=20)
    """What each wrong part gains inside the softmax, in nats. 0 gives plain maximum likelihood."""
    decay: float = Field(default=0.0, ge=0, le=0)
    """The CRF has `l2` in its place."""
    rate: float = Field(default=0.3, gt=0, le=10)
    """AdaGrad's learning rate."""
    l1: float = Field(default=0.0, ge=0)
    """The L1 penalty: this times the sum of absolute weights is added to the sum of the examples' losses."""
    l2: float = Field(default=0.0, ge=0)
    """The L2 penalty: this times the sum of squared weights is added too."""
    temperature: float | None = Field(default=None, ge=0.25, le=100)
    """Scores are divided by this for probabilities. By default, it is fitted to the development data."""


@plugins.learner
class Crf(Learner):
    """It raises the probability of the right structure among all structures."""

    name = "crf"
    options = CrfOptions
    needs = (MARGINALS, EXPLICIT_FEATURES)
    search_space: ClassVar = {
        "learner.margin": {"low": 0, "high": 8},
        "learner.rate": {"low": 0.02, "high": 1, "log": True},
    }

    @classmethod
    def defaults(cls, task_defaults: Mapping[str, Any]) -> dict[str, Any]:
        # The perceptron's margin is in other units.
        kept = {key: value for key, value in task_defaults.items() if key != "margin"}
        return kept | {"epochs": _USUAL_EPOCHS}

    def fit(self, stage: Stage, training: Training) -> Generators:
        settings = stage.settings
        stores = [store for generator in stage.generators.values() for store in generator.stores]
        assert stage.likelihood is not None
        for store in stores:
            store.use_adagrad(settings.rate)

        def regularise(n_steps: int) -> None:
            # The penalty is one more term of the objective's sum, and so gets one step in each epoch.
            for store in stores:
                store.shrink(float(settings.l1), float(settings.l2), n_steps)

        loop = loop_for(stage.problem, _learn)
        learn = partial(loop, stage.problem, stage.likelihood(), float(settings.margin))
        return training.run(stage, learn, regularise if settings.l1 or settings.l2 else None)


@kernel
def _learn(problem: Problem, likelihood: Likelihood, margin: float, examples: Ints, first_step: int) -> int:
    """Visit the examples in order, and count the right parts that had less than half of the probability."""
    mistakes = 0
    for index in range(len(examples)):
        example = examples[index]
        scored = problem.score(example)
        parts, amounts = likelihood.gradient(example, scored, margin)
        for amount in amounts:
            mistakes += amount > 0.5
        if len(parts):
            problem.update(example, scored, parts, amounts, first_step + index)
    return mistakes
