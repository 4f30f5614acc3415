"""The large-margin structured perceptron, for any task that can list the parts of a structure."""

from functools import partial

from esl_lab import plugins
from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.learners.base import Learner, loop_for
from esl_lab.learners.problem import Problem, difference
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training


@plugins.learner
class Perceptron(Learner):
    """After each mistake, it adds the right structure's features and subtracts the predicted one's."""

    name = "perceptron"

    def fit(self, stage: Stage, training: Training) -> Generators:
        margin, growth = float(stage.settings.margin), stage.settings.decay / len(stage.examples)
        return training.run(stage, partial(loop_for(stage.problem, _learn), stage.problem, margin, growth))


@kernel
def _learn(problem: Problem, margin: float, growth: float, examples: Ints, first_step: int) -> int:
    """Visit the examples in order, and count the predicted parts that were wrong.

    Weight decay touches no weight: updates and the margin grow instead, by `growth` with each step.
    """
    mistakes = 0
    for index in range(len(examples)):
        example, step = examples[index], first_step + index
        size = 1 + growth * step
        scored = problem.score(example)
        gold = problem.gold(example, scored)
        parts, amounts = difference(gold, problem.decode(example, scored, margin * size))
        for part in range(len(parts)):
            mistakes += amounts[part] < 0
            amounts[part] *= size
        if len(parts):
            problem.update(example, scored, parts, amounts, step)
    return mistakes
