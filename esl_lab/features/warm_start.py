"""A warm start: training goes on from earlier weights, in a family that has gained values or labels."""

from collections.abc import Sequence

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.features.generator import Generator
from esl_lab.features.rows import Family


def _renumbering(old: Sequence[str], new: Sequence[str]) -> Ints:
    """A list that only grew keeps its numbers, even if a word in it is spelt like a boundary."""
    if list(new[: len(old)]) == list(old):
        return np.arange(len(old), dtype=np.int32)
    numbers = {name: number for number, name in enumerate(new)}
    return np.array([numbers[name] for name in old], np.int32)


def warm_started(generator: Generator, family: Family) -> Generator:
    """A generator that can learn on, with the same templates and scores. `family` has all the old names."""
    state, scorer = generator.to_state(), generator.scorer
    arrays = state["weights"]
    labels = _renumbering(generator.family.labels, family.labels)
    arrays["labels"] = labels[arrays["labels"]]
    if generator.dense is not None and family.product is None:
        dense_weights = np.zeros((len(family.labels), generator.dense.n_inputs), np.float32)
        dense_weights[labels] = generator.dense.weights
        state["dense"]["weights"] = dense_weights
    origins = scorer.origins_in(arrays)
    owners, values = scorer.conjunctions.features[origins[:, 0]], origins[:, 1:]
    for number, (old, new) in enumerate(zip(generator.family.features, family.features, strict=True)):
        if (
            not callable(old.values)
            and not callable(new.values)
            and old.values != new.values[: len(old.values)]
        ):
            values[owners == number] = _renumbering(old.values, new.values)[values[owners == number]]
    return Generator.from_state(family, state)
