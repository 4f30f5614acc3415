"""The two decoders against exhaustive search, and the compiled scans against obvious versions."""

from itertools import combinations, pairwise, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.decoders.antecedents import ROOT, best_arc, subtrees
from esl_lab.decoders.intervals import schedule
from esl_lab.tasks.coref.problem import sieve
from esl_lab.tasks.documents.scans import measure_subtrees, without_crossing

seeds = st.integers(0, 2**32)


@settings(max_examples=60)
@given(seeds, st.integers(0, 7))
def test_scheduling_finds_the_best_set(seed, n):
    random = np.random.default_rng(seed)
    ends = np.sort(random.integers(1, 10, n))
    starts, scores = np.maximum(ends - random.integers(1, 5, n), 0), random.integers(-3, 9, n).astype(float)

    def fits(chosen):
        return all(ends[a] <= starts[b] for a, b in pairwise(chosen))

    subsets = [list(s) for size in range(n + 1) for s in combinations(range(n), size) if fits(s)]
    chosen = schedule(starts, ends, scores)
    assert fits(chosen)
    assert scores[chosen].sum() == max(scores[subset].sum() for subset in subsets)


@settings(max_examples=40)
@given(seeds, st.integers(1, 5))
def test_each_mentions_best_arc_makes_the_best_tree_with_its_loss(seed, n):
    random = np.random.default_rng(seed)
    roots, arcs = random.normal(size=n).astype(np.float32), random.normal(size=(n, n)).astype(np.float32)
    is_right = random.random((n, n)) < 0.5

    def total(tree):
        return sum(
            roots[m] + 1.5 if p == ROOT else arcs[m, p] + (not is_right[m, p]) for m, p in enumerate(tree)
        )

    found = [best_arc(roots[m], arcs[m, :m], is_right[m, :m], 1.5, 1.0) for m in range(n)]
    assert tuple(found) == max(product(*(range(ROOT, m) for m in range(n))), key=total)


def test_entities_are_the_subtrees_of_the_root():
    assert subtrees(np.array([ROOT, ROOT, 0, 2, 1, ROOT])).tolist() == [0, 1, 0, 0, 1, 5]


@settings(max_examples=40)
@given(seeds, st.integers(1, 9))
def test_subtrees_are_measured_as_by_climbing(seed, n):
    random = np.random.default_rng(seed)
    order, heads = random.permutation(n), np.full(n, -1)
    for rank in range(1, n):
        heads[order[rank]] = order[random.integers(rank)]

    def path(token):
        return [] if token < 0 else [token, *path(heads[token])]

    depths, starts, ends = measure_subtrees(heads)
    for token in range(n):
        below = [other for other in range(n) if token in path(other)]
        assert (depths[token], starts[token], ends[token]) == (len(path(token)) - 1, below[0], below[-1] + 1)


@settings(max_examples=40)
@given(seeds)
def test_the_sieves_keep_what_they_say(seed):
    random, n, window, n_agreeing, n_matching = np.random.default_rng(seed), 30, 2, 3, 2
    keys, strings, is_pronoun = (
        random.integers(0, 3, (n, 7)),
        random.integers(0, 5, n),
        random.random(n) < 0.5,
    )
    firsts = np.where(np.arange(n) < 12, 0, 12)
    earlier = [range(m - 1, firsts[m] - 1, -1) for m in range(n)]
    same = [[other for other in earlier[m] if strings[other] == strings[m]] for m in range(n)]
    previous = np.array([[*others, -1][:1] for others in same])
    offsets, found = sieve(keys, firsts, is_pronoun, previous, window, n_agreeing, n_matching)
    for m in range(n):
        agreeing = [
            o for o in earlier[m][window:] if ((keys[m] == keys[o]) | (keys[m] * keys[o] == 0))[3:].all()
        ]
        wanted = {*earlier[m][:window], *agreeing[: n_agreeing * is_pronoun[m]], *same[m][:n_matching]}
        assert found[offsets[m] : offsets[m + 1]].tolist() == sorted(wanted, reverse=True)


def test_only_crossing_mentions_of_one_entity_are_dropped():
    starts, ends, entities = np.array([[0, 5, 0], [1, 3, 0], [2, 4, 0], [2, 7, 1], [4, 6, 0]]).T.copy()
    assert without_crossing(starts, ends, entities, 2).tolist() == [True, True, False, True, False]
