"""The tree decoders against exhaustive search."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.arrays import offsets_of
from esl_lab.decoders.arborescence import chu_liu_edmonds
from esl_lab.decoders.arc_graph import arc_graph, arcs_of, pair_number, tree_parts
from esl_lab.decoders.eisner import eisner
from esl_lab.decoders.higher_order import best_projective, climb
from esl_lab.tasks.parsing.triple_beam import NO_ROW, triples_within


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return all(reaches_root(word) for word in range(1, len(heads) + 1))


def is_projective(heads):
    spans = [sorted(arc) for arc in enumerate(heads, start=1)]
    return not any(a < c < b < d for a, b in spans for c, d in spans)


@cache
def all_trees(n_words, single_root, projective):
    return [
        heads
        for heads in product(range(n_words + 1), repeat=n_words)
        if is_tree(heads)
        and (heads.count(0) == 1 or not single_root)
        and (is_projective(heads) or not projective)
    ]


def candidate_heads(random, n_words, share):
    """Each word's left neighbour is always among them, as the pruner ensures."""
    return [
        [
            head
            for head in range(n_words + 1)
            if head == word - 1 or (head != word and random.random() < share)
        ]
        for word in range(1, n_words + 1)
    ]


cases = given(st.integers(0, 99999), st.integers(1, 5), st.booleans(), st.sampled_from([0.5, 1]))


@pytest.mark.parametrize("decoder", [chu_liu_edmonds, eisner])
@settings(max_examples=200)
@cases
def test_first_order(decoder, seed, n_words, single_root, share):
    random = np.random.default_rng(seed)
    scores = np.full((n_words + 1, n_words + 1), -np.inf)
    for word, heads in enumerate(candidate_heads(random, n_words, share), start=1):
        scores[word, heads] = random.integers(-9, 9, len(heads))
    trees = all_trees(n_words, single_root, decoder is eisner)
    found = tuple(decoder(scores.copy(), single_root)[1:].tolist())
    words = np.arange(1, n_words + 1)
    assert found in trees
    assert scores[words, found].sum() == scores[words, trees].sum(axis=1).max()


@pytest.mark.parametrize("decoder", [chu_liu_edmonds, eisner])
def test_of_two_words_that_prefer_the_root_one_gets_it(decoder):
    scores = np.array([[0, 0, 0], [9, -np.inf, 1], [8, 2, -np.inf]])
    assert decoder(scores.copy(), True)[1:].tolist() == [0, 1]
    assert decoder(scores.copy(), False)[1:].tolist() == [0, 0]


def obvious_parts(graph, candidates, heads):
    """The parts of a tree, from the definitions in `ArcGraph`."""
    arcs = [(head, word) for word, options in enumerate(candidates, start=1) for head in options]
    parts = [arcs.index(arc) for arc in zip(heads, range(1, len(heads) + 1), strict=True)]
    for head, side in product(range(1, len(heads) + 1), (0, 1)):
        fan = sorted((m for h, m in arcs if h == head and (m > head) == side), reverse=not side)
        ranks = [
            0,
            *(rank for rank, word in enumerate(fan, start=1) if heads[word - 1] == head),
            len(fan) + 1,
        ]
        first = len(arcs) + graph.sibling_starts[2 * head + side]
        parts += [first + pair_number.py_func(*pair) for pair in pairwise(ranks)]
    for word, head in enumerate(heads, start=1):
        if head:
            within = graph.grandparent_starts[arcs.index((head, word))] + candidates[head - 1].index(
                heads[head - 1]
            )
            parts.append(len(arcs) + graph.sibling_starts[-1] + within)
    return parts


@settings(max_examples=80)
@cases
def test_higher_order(seed, n_words, single_root, share):
    random = np.random.default_rng(seed)
    candidates = candidate_heads(random, n_words, share)
    graph = arc_graph(offsets_of(list(map(len, candidates))), np.concatenate(candidates).astype(np.int32))
    sizes = len(graph.heads), graph.sibling_starts[-1], graph.grandparent_starts[-1]
    scores = [random.integers(-9, 9, size).astype(np.float32) for size in sizes]
    totals = {
        heads: np.concatenate(scores)[
            tree_parts(graph, arcs_of(graph, np.array(heads, np.int32)), True)
        ].sum()
        for heads in all_trees(n_words, single_root, False)
        if all(head in options for head, options in zip(heads, candidates, strict=True))
    }

    chosen = best_projective(graph, *scores, single_root)
    projective = tuple(graph.heads[chosen].tolist())
    assert is_projective(projective)
    assert totals[projective] == max(total for heads, total in totals.items() if is_projective(heads))
    assert tree_parts(graph, chosen, True).tolist() == obvious_parts(graph, candidates, projective)

    climb(graph, *scores, single_root, chosen)
    climbed = tuple(graph.heads[chosen].tolist())
    neighbours = [total for heads, total in totals.items() if np.not_equal(heads, climbed).sum() <= 1]
    assert totals[climbed] == max(neighbours) >= totals[projective]


@settings(max_examples=80)
@given(st.integers(0, 99999), st.integers(1, 5), st.sampled_from([0.5, 1]), st.sampled_from([0.0, 4.0, 12.0]))
def test_a_tree_within_the_beam_has_a_row_for_each_of_its_triples(seed, n_words, share, beam):
    random = np.random.default_rng(seed)
    candidates = candidate_heads(random, n_words, share)
    graph = arc_graph(offsets_of(list(map(len, candidates))), np.concatenate(candidates).astype(np.int32))
    scores = random.integers(-9, 9, len(graph.heads)).astype(np.float32)
    siblings, grandparents = triples_within(graph, scores, beam)
    has_row = np.concatenate([np.ones(len(scores)), siblings.of_parts, grandparents.of_parts]) != NO_ROW
    # Only the triples of some choice of heads within the beam, be it a tree or not, may have rows.
    best, needed = np.maximum.reduceat(scores, graph.first_into[1:-1]).sum(), set(range(len(scores)))
    for heads in product(*candidates):
        arcs = arcs_of(graph, np.array(heads, np.int32))
        if best - scores[arcs].sum() <= beam:
            parts = tree_parts(graph, arcs, True)
            needed.update(parts.tolist())
            assert not is_tree(heads) or has_row[parts].all()
    assert set(np.flatnonzero(has_row).tolist()) <= needed
    for rows in (siblings, grandparents):
        assert rows.of_parts[rows.of_parts != NO_ROW].tolist() == list(range(rows.n_rows))
