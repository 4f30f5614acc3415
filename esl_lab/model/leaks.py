"""Finding input columns that hold the answers in some disguise."""

import numpy as np

from esl_lab.corpus.contents import BLANKS, flags_of, share_of
from esl_lab.corpus.table import Column

_NOTHING = BLANKS | {"o", "0", "--", "no", "false", "none", "null", "nil", "na", "n/a", "nan"}
# Below these, a column may settle the answers by chance.
_LEAST_TOKENS = 500
_LEAST_MARKED = 3
_SLIPS = 0.02
"""Of the errors that always giving the commonest answer would make, a leak may leave this share."""
_PARTS_OF_SPEECH = frozenset(("NN", "NNP", "NNS", "DT", "PRP", "VBD", "VBZ", "NOUN", "PROPN", "VERB", "DET"))


def gives_away(column: Column, answers: Column, words: Column) -> bool:
    """Whether the column repeats the answers, is filled just where they are, or spells them otherwise."""
    counts = np.bincount(answers.codes)
    n_uncommon = len(answers.codes) - counts.max()
    if n_uncommon == 0:
        return False
    if np.count_nonzero(~answers.equals(column)) <= _SLIPS * n_uncommon:
        return True
    if _marks_the_same_tokens(column, answers):
        return True
    # In a small language the parts of speech, or the lemmas, may settle the answers and still be no leak.
    if len(answers.codes) < _LEAST_TOKENS or len(column.values) >= min(
        len(answers.codes) / 10, n_uncommon / 5
    ):
        return False
    if share_of(column, _PARTS_OF_SPEECH.__contains__) > 0.1 or _is_a_form_of(column, words):
        return False
    return _n_unsettled(column, answers) <= _SLIPS * n_uncommon


def _marks_the_same_tokens(column: Column, answers: Column) -> bool:
    """Such as an annotator's name, or a link, that stands beside each entity and nowhere else."""
    is_marked, is_answered = (flags_of(own, lambda v: v.lower() not in _NOTHING) for own in (column, answers))
    n_rarer = min(np.count_nonzero(is_answered), np.count_nonzero(~is_answered))
    return bool(n_rarer >= _LEAST_MARKED and np.count_nonzero(is_marked != is_answered) <= 0.05 * n_rarer)


def _is_a_form_of(column: Column, words: Column) -> bool:
    starts = [own.with_values([value.lower()[:2] for value in own.values]) for own in (column, words)]
    return bool(starts[0].equals(starts[1]).mean() > 0.5)


def _n_unsettled(column: Column, answers: Column) -> int:
    """How many tokens lack the answer that is commonest beside their value."""
    pairs, counts = np.unique(
        column.codes * np.int64(len(answers.values)) + answers.codes, return_counts=True
    )
    commonest = np.zeros(len(column.values), np.int64)
    np.maximum.at(commonest, pairs // len(answers.values), counts)
    return len(answers.codes) - int(commonest.sum())
