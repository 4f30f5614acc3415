from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.decoders.spans import best_nesting, best_sequence, pair_boundaries
from esl_lab.learners.recognizer import Space, apply_filters


class TableRanker:
    def __init__(self, scores):
        self.scores, self.shown = scores, {}

    def score_span(self, candidate, built):
        assert candidate not in self.shown
        self.shown[candidate] = built[:, :3].tolist()
        return self.scores[candidate]


@st.composite
def problems(draw):
    n_tokens = draw(st.integers(1, 6))
    extents = [(start, end) for start in range(n_tokens) for end in range(start + 1, n_tokens + 1)]
    chosen = sorted(draw(st.sets(st.sampled_from(extents), max_size=9)))
    scores = np.random.default_rng(draw(st.integers(0, 10**6))).integers(-4, 6, (len(chosen), 2))
    return n_tokens, np.array(chosen, np.int64).reshape(-1, 2), scores.astype(np.float32)


def overlap(a, b):
    return a[0] < b[1] and b[0] < a[1]


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def best_by_enumeration(candidates, gains, clash):
    subsets = (s for size in range(len(candidates) + 1) for s in combinations(range(len(candidates)), size))
    legal = (
        s for s in subsets if not any(clash(candidates[a], candidates[b]) for a, b in combinations(s, 2))
    )
    return max(sum(gains[candidate] for candidate in subset) for subset in legal)


# The searches run as plain Python here, so that they can call a ranker that is a Python object.
@settings(max_examples=80)
@given(problems())
def test_sequence_is_the_best(problem):
    n_tokens, candidates, scores = problem
    found = best_sequence.py_func(n_tokens, candidates, TableRanker(scores))
    assert (found[:, :2] == candidates[found[:, 3]]).all()
    assert (found[1:, 0] >= found[:-1, 1]).all()
    best = best_by_enumeration(candidates.tolist(), scores.max(axis=1).tolist(), overlap)
    assert scores[found[:, 3], found[:, 2]].sum() == best


@settings(max_examples=80)
@given(problems(), st.booleans())
def test_nesting_is_the_best(problem, stacks):
    n_tokens, candidates, scores = problem
    found = best_nesting.py_func(n_tokens, candidates, TableRanker(scores), 2, stacks)
    spans = found[:, :3].tolist()
    assert spans == sorted(spans, key=lambda span: (span[0], -span[1], span[2]))
    assert len({tuple(span[: 3 if stacks else 2]) for span in spans}) == len(spans)
    assert not any(cross(a, b) for a, b in combinations(spans, 2))
    gains = scores.clip(0).sum(axis=1) if stacks else scores.max(axis=1)
    best = best_by_enumeration(candidates.tolist(), gains.tolist(), cross)
    assert scores[found[:, 3], found[:, 2]].sum() == best


def test_a_nested_candidate_is_shown_its_children_only():
    candidates = np.array([(0, 2), (0, 6), (1, 4), (3, 6), (4, 5)])
    ranker = TableRanker(np.array([[2], [1], [1], [2], [1]], np.float32))
    best_nesting.py_func(6, candidates, ranker, 1, False)
    assert ranker.shown == {0: [], 1: [[0, 2, 0], [3, 6, 0]], 2: [], 3: [[4, 5, 0]], 4: []}


def test_a_sequential_candidate_is_shown_the_last_spans_to_its_left():
    ranker = TableRanker(np.array([[1, 0], [0, 1], [1, 0], [-1, -1], [0, 1], [1, 0]], np.float32))
    best_sequence.py_func(6, np.array([(start, start + 1) for start in range(6)]), ranker)
    assert ranker.shown[0] == []
    assert ranker.shown[5] == [[1, 2, 1], [2, 3, 0], [4, 5, 1]]


@given(st.integers(0, 10**6), st.integers(1, 8))
@settings(max_examples=30)
def test_candidates_pair_boundaries_of_one_type(seed, max_length):
    opens, closes = np.random.default_rng(seed).random((2, 7, 3)) < 0.3
    room = np.empty((28, 2), np.int64)
    expected = [
        [start, last + 1]
        for start in range(7)
        for last in range(start, min(7, start + max_length))
        if (opens[start] & closes[last]).any()
    ]
    assert room[: pair_boundaries(opens, closes, max_length, room)].tolist() == expected


def test_filters_that_pass_everything_keep_only_the_likeliest_words():
    scores = np.arange(1, 1001, dtype=np.float32).reshape(-1, 1)
    filtered = apply_filters(scores, scores, Space(1, True, False, 1000, 20))
    assert 0 < len(filtered.candidates) <= 20_000
    assert filtered.opens[-1] and not filtered.opens[0]
