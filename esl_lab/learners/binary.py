"""What the learners of binary decisions share: fixed examples, and the updates that voting needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import field_validator, model_validator

from esl_lab.arrays import Floats, Ints, checked
from esl_lab.errors import EslError, SettingsError
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.row_store import RowStore
from esl_lab.features.rows import MAX_SET_SIZE, Family, Rows
from esl_lab.features.voted import VotedScorer
from esl_lab.learners.base import Learner
from esl_lab.learners.feedback import Updater, classify_block
from esl_lab.learners.settings import PERCEPTRON, LearnerSettings
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training


class BinarySettings(LearnerSettings):
    vote: bool = False
    """Predict by the vote of every weight vector in training, not by their mean. It is far slower."""

    def learner(self) -> Learner:
        return BinaryPerceptron()

    @field_validator("kind")
    @classmethod
    def _is_the_perceptron(cls, kind: str) -> str:
        if kind != PERCEPTRON:
            raise ValueError(
                f"this method learns separate yes/no decisions by the perceptron, and not by {kind}"
            )
        return kind

    @model_validator(mode="after")
    def _votes_over_all_steps(self) -> "BinarySettings":
        if self.vote and not self.average:
            raise ValueError("vote uses every weight vector, and `average: false` only the last; choose one")
        if self.vote and self.dropout:
            raise ValueError("vote replays whole rows, so it needs `dropout: 0`")
        return self


def check_voting(learner: BinarySettings, features: FeatureGenerator, has_vectors: bool) -> None:
    if learner.vote and has_vectors:
        raise SettingsError(
            "learner.vote", "a vote would compare each vector with every update's; use the averaged weights"
        )
    if learner.vote and features.drops_rare_features:
        raise SettingsError(
            "features.min_count", "voted prediction uses every feature; leave one of them out"
        )


def refuse_to_explain_votes(learner: BinarySettings) -> None:
    if learner.vote:
        raise EslError(
            "a vote is not a sum of weights, so it cannot be explained. Train without learner.vote."
        )


def updater_of(generator: Generator, stage: Stage) -> Updater:
    scorer, growth = generator.scorer_with(stage.vectors), stage.settings.decay / len(stage.examples)
    return Updater(scorer, growth, RowStore.empty(generator.family), stage.settings.vote)


@dataclass(frozen=True, eq=False)
class Examples:
    """Fixed rows with a sign for each label, or 0 where it does not apply, and each sentence's first row."""

    rows: Rows
    signs: Floats
    offsets: Ints

    def learn(self, updater: Updater, margin: float, sentences: Ints, first_step: int) -> int:
        return classify_block(updater, self.rows, self.signs, self.offsets, margin, sentences, first_step)


@dataclass(frozen=True, eq=False)
class Votes:
    """One function's updates during its first `n_steps` steps."""

    rows: Rows
    amounts: Floats
    steps: Ints
    n_steps: int

    @classmethod
    def of(cls, updater: Updater, n_steps: int) -> "Votes":
        updates = updater.updates
        kept = slice(np.searchsorted(updates.numbers, n_steps))
        rows = Rows(updates.rows.values[kept], updates.rows.members)
        return cls(rows, updates.amounts[kept], updates.numbers[kept], n_steps)

    def scorer(self, generator: Generator) -> VotedScorer:
        return VotedScorer.of(generator.scorer, self.rows, self.amounts, self.steps, self.n_steps)

    def to_state(self) -> dict[str, Any]:
        return self.rows._asdict() | {"amounts": self.amounts, "steps": self.steps, "n_steps": self.n_steps}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], family: Family) -> "Votes":
        is_set, n_labels = family.set_flags, len(family.labels)
        steps = checked(state["steps"], np.int32, (None,), below=state["n_steps"])
        values = checked(state["values"], np.int32, (len(steps), len(is_set)))
        members = checked(state["members"], np.int32, (None,))
        sets = checked(values[:, is_set], np.int32, (None, None), below=len(members))
        checked(members[sets], np.int32, sets.shape, below=MAX_SET_SIZE + 1)
        checked(sets + members[sets], np.int32, sets.shape, below=len(members))
        amounts = checked(state["amounts"], np.float32, (len(steps), n_labels))
        return cls(Rows(values, members), amounts, steps, int(state["n_steps"]))


class BinaryPerceptron(Learner):
    """A perceptron for each label of one family, on a problem of fixed `Examples`."""

    name = PERCEPTRON

    def fit(self, stage: Stage, training: Training) -> Generators:
        ((family, generator),) = stage.generators.items()
        updater = updater_of(generator, stage)
        best = training.run(stage, partial(stage.problem.learn, updater, float(stage.settings.margin)))
        keep_votes(stage, training, {family: updater})
        return best


def keep_votes(stage: Stage, training: Training, updaters: Mapping[str, Updater]) -> None:
    """If the settings ask for voting, leave the updates up to the best epoch in the stage."""
    if stage.settings.vote:
        n_steps = training.best_epochs[stage.name] * len(stage.examples)
        stage.votes.update({family: Votes.of(updater, n_steps) for family, updater in updaters.items()})
