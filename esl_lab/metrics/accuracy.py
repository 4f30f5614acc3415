"""The share of tokens that are right."""

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.table import Column

# The scorer of the CoNLL 2018 shared task, which is Universal Dependencies' own, compares only these.
_UNIVERSAL_FEATURES = frozenset(
    {"Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood"}
    | {"Number", "NumType", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense"}
    | {"VerbForm", "Voice"}
)


def count_correct(correct: Flags, offsets: Ints, scored: Flags | None = None) -> Ints:
    """Counts of (correct, scored) tokens for each sentence."""
    scored = np.ones(len(correct), bool) if scored is None else scored
    totals = [np.concatenate(([0], np.cumsum(flags)))[offsets] for flags in (correct & scored, scored)]
    return np.diff(np.column_stack(totals), axis=0)


def universal_features(feats: Column) -> Column:
    """FEATS as the UD scorer compares them for its UFeats: the universal features only, in any order."""
    kept = [
        sorted(item for item in value.split("|") if item.partition("=")[0] in _UNIVERSAL_FEATURES)
        for value in feats.values
    ]
    return feats.with_values(["|".join(items) for items in kept])
