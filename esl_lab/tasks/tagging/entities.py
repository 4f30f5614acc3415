"""The `chunk` task's starting point for named entities: how to know them, their features and defaults."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from esl_lab.corpus.spelling import OUTSIDE
from esl_lab.corpus.table import Column
from esl_lab.tasks.presets import Preset

PresetName = Literal["phrases", "entities"]
ENTITIES = "entities"

_PHRASE_TYPES = {"NP", "VP", "PP"}
_LEAST_SHARE_OUTSIDE = 0.25

_COMMON = {"sharing": 0.5, "span_bonus": "auto"}
_LEARNER = {"epochs": 20, "patience": 8, "dropout": 0.15}
ENTITY_PRESET = Preset(
    defaults={
        "basic": _COMMON | {"learner": _LEARNER | {"margin": 30}},
        "manual": _COMMON | {"learner": _LEARNER | {"margin": 30}, "features": {"damping": 0.6}},
        "efg": _COMMON
        | {
            "learner": _LEARNER | {"margin": 40},
            "features": {
                "select": True,
                "damping": 0.8,
                "max_templates": 60,
                "min_count": 2,
                "spare_singles": True,
            },
        },
        "kernel": _COMMON | {"learner": _LEARNER | {"margin": 20}, "features": {"scale": 0.35}},
    },
    defaults_for_learner={},
)


def are_entities(tags: Column) -> bool:
    """Whether standard span tags leave many tokens outside, and name no usual type of phrase."""
    if any(tag[2:].upper() in _PHRASE_TYPES for tag in tags.values):
        return False
    n_outside = int(np.count_nonzero(tags.codes_in({OUTSIDE: 0}) == 0))
    return n_outside >= _LEAST_SHARE_OUTSIDE * len(tags.codes)


def entity_window(inputs: Sequence[str]) -> dict[str, Any]:
    """Most names are new, so a word's spelling counts for more than in phrases, and its case is kept.

    `word.tags` lets the model learn how far to trust the training data's own names.
    """
    word, *others = inputs
    windows = {"lower": "-2..2", "shape": "-1..1", "tags": "-1..1"}
    affixes = ["prefix2", "prefix3", "prefix4", "suffix1", "suffix2", "suffix3", "suffix4"]
    own = {f"{word}.{name}": span for name, span in (windows | dict.fromkeys(affixes, 0)).items()}
    return {word: 0} | own | dict.fromkeys(others, "-2..2")
