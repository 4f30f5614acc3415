"""The feedback rules on a sentence of five words, with one type of span."""

import numpy as np

from esl_lab.learners.feedback import global_feedback, local_feedback, promote_narrow_passes
from esl_lab.learners.recognizer import Space, apply_filters, boundary_signs, span_signs


def column(*values):
    return np.array(values, np.float32).reshape(-1, 1)


def feedback(gold, starts, ends, found):
    """Spans are (first word, last word). Returns the amounts other than zero: starts, ends, spans."""
    gold = np.array([(first, last + 1, 0) for first, last in sorted(gold)], np.int64).reshape(-1, 3)
    scores = [column(*(1 if word in passed else 0 for word in range(5))) for passed in (starts, ends)]
    filtered = apply_filters(*scores, Space(1, True, False, 5, 20))
    extents = [(start, end - 1) for start, end in filtered.candidates.tolist()]
    found = np.array([(first, last + 1, 0, extents.index((first, last))) for first, last in found], np.int64)
    signs = (*boundary_signs(gold, 5, 1), span_signs(filtered, gold))
    amounts = global_feedback(gold, found.reshape(-1, 4), filtered, *signs)
    return tuple(
        {name: amount for name, amount in zip(names, side[:, 0].tolist(), strict=True) if amount}
        for names, side in zip((range(5), range(5), extents), amounts, strict=True)
    )


def test_a_correct_span_changes_nothing():
    assert feedback(gold=[(1, 3)], starts=[1], ends=[3], found=[(1, 3)]) == ({}, {}, {})


def test_a_span_missed_by_a_filter_promotes_that_filter_and_not_the_ranker():
    assert feedback(gold=[(1, 3)], starts=[], ends=[3], found=[]) == ({1: 1}, {}, {})
    assert feedback(gold=[(1, 3)], starts=[1], ends=[], found=[]) == ({}, {3: 1}, {})
    assert feedback(gold=[(1, 3)], starts=[], ends=[], found=[]) == ({1: 1}, {3: 1}, {})


def test_a_span_missed_after_passing_both_filters_promotes_the_ranker():
    assert feedback(gold=[(1, 3)], starts=[1], ends=[3], found=[]) == ({}, {}, {(1, 3): 1})


def test_an_over_predicted_span_demotes_all_three():
    assert feedback(gold=[], starts=[1], ends=[3], found=[(1, 3)]) == ({1: -1}, {3: -1}, {(1, 3): -1})


def test_an_over_predicted_span_spares_boundaries_that_are_gold():
    result = feedback(gold=[(0, 4)], starts=[0, 1], ends=[3, 4], found=[(0, 4), (0, 3)])
    assert result == ({}, {3: -1}, {(0, 3): -1})
    result = feedback(gold=[(0, 4)], starts=[0, 1], ends=[3, 4], found=[(1, 4)])
    assert result == ({1: -1}, {}, {(1, 4): -1, (0, 4): 1})


def test_a_false_boundary_that_produced_nothing_goes_unpunished():
    assert feedback(gold=[(1, 3)], starts=[0, 1], ends=[3, 4], found=[(1, 3)]) == ({}, {}, {})


def test_a_boundary_is_blamed_once_for_each_span():
    assert feedback(gold=[(0, 4), (2, 4)], starts=[0, 2], ends=[], found=[]) == ({}, {4: 2}, {})


def test_local_feedback_corrects_every_wrong_sign():
    scores, signs = column(2, 0, -2, 2, 0, -2, 2), column(1, 1, 1, -1, -1, -1, 0)
    assert local_feedback(scores, signs, 0.0)[:, 0].tolist() == [0, 1, 1, -1, 0, 0, 0]
    assert local_feedback(scores, signs, 3.0)[:, 0].tolist() == [1, 1, 1, -1, -1, -1, 0]


def test_the_filter_margin_promotes_only_gold_boundaries_that_passed_narrowly():
    amounts = column(0, 0, 0, 2)
    promote_narrow_passes(amounts, column(1, 9, 1, -1), column(1, 1, -1, 1), 5.0)
    assert amounts[:, 0].tolist() == [1, 0, 0, 2]
