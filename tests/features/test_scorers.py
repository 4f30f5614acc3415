"""The compiled scorers against dictionaries and the kernel's definition."""

from collections import Counter, defaultdict
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.errors import EslError
from esl_lab.features import memory
from esl_lab.features.conjunctions import DROPPED_KEY
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import Design
from esl_lab.features.generators.basic import Basic
from esl_lab.features.generators.kernel import PolynomialKernel
from esl_lab.features.rows import BasicFeature, Family, Rows, TrainingRows, pack_sets
from esl_lab.features.templates import Template

NAMES = ["a", "b", "c", "s", "t"]
IS_SET = [False, False, False, True, True]


def family_of(n_labels):
    features = [BasicFeature(name, is_set=is_set) for name, is_set in zip(NAMES, IS_SET, strict=True)]
    return Family("parts", features, [str(label) for label in range(n_labels)])


def random_rows(random, count):
    """As lists of each feature's members, and as `Rows`."""
    table = [
        [
            sorted(random.choice(4, random.integers(4) if is_set else 1, replace=False).tolist())
            for is_set in IS_SET
        ]
        for _ in range(count)
    ]
    positions, members = pack_sets([cell for row in table for cell in row[3:]])
    plain = np.array([[cell[0] for cell in row[:3]] for row in table], np.int32)
    return table, Rows(np.hstack([plain, positions.reshape(count, 2)]), members)


def random_updates(random, n_rows, n_labels, n_steps):
    for step in range(n_steps):
        chosen = np.sort(random.integers(n_rows, size=4))
        yield chosen, random.integers(n_labels, size=4), random.choice([-1, 1], 4).astype(np.float32), step


def fired(template, row):
    uses = Counter(template.features)
    return product(*(combinations(row[NAMES.index(name)], times) for name, times in uses.items()))


def from_settings(family, features, rows=None):
    training = TrainingRows(lambda _: (rows, np.ones(len(rows.values), np.int32)), 1, 10)
    return features.build(family, training, features.design_for(family, training))


templates = st.lists(
    st.sampled_from(["", "a", "b", "ab", "abc", "bc", "s", "as", "st", "ss", "abst", "sst"]),
    min_size=1,
    unique=True,
)


@settings(max_examples=25)
@given(templates, st.sampled_from([1, 3, 20, 70, 300]), st.integers(0, 99))
def test_templates_score_update_and_average_as_a_dictionary_does(written, n_labels, seed):
    random = np.random.default_rng(seed)
    chosen_templates = [Template(tuple(names), scale=0.5 ** len(names)) for names in written]
    family = family_of(n_labels)
    generator = Generator.untrained(family, chosen_templates)
    table, rows = random_rows(random, 12)
    n_steps = 60
    current, mean = (defaultdict(lambda: np.zeros(n_labels)) for _ in range(2))
    for chosen, labels, amounts, step in random_updates(random, 12, n_labels, n_steps):
        generator.scorer.update(rows, chosen, labels, amounts, step)
        for row, label, amount in zip(chosen, labels, amounts, strict=True):
            for template in chosen_templates:
                for values in fired(template, table[row]):
                    current[template, values][label] += amount * template.scale
                    mean[template, values][label] += amount * template.scale * (n_steps - step) / n_steps

    averaged = generator.averaged(n_steps)
    restored = Generator.from_state(family, averaged.to_state())
    table, rows = random_rows(random, 12)
    for weights, scorer in ((current, generator.scorer), (mean, averaged.scorer), (mean, restored.scorer)):
        expected = [
            sum(
                (weights[t, values] for t in chosen_templates for values in fired(t, row)), np.zeros(n_labels)
            )
            for row in table
        ]
        np.testing.assert_allclose(scorer.score(rows)[:, :n_labels], expected, atol=1e-3)


@settings(max_examples=20)
@given(st.integers(1, 4), st.sampled_from([0.0, 1.0, 2.5]), st.sampled_from([1, 5]), st.integers(0, 99))
def test_the_dual_and_explicit_solvers_both_give_the_kernel(degree, constant, n_labels, seed):
    random = np.random.default_rng(seed)
    family = family_of(n_labels)
    solvers = [
        from_settings(family, PolynomialKernel(degree=degree, scale=0.5, constant=constant, solver=solver))
        for solver in ("dual", "explicit")
    ]
    table, rows = random_rows(random, 10)
    shared = [[sum(len(set(a) & set(b)) for a, b in zip(x, y, strict=True)) for x in table] for y in table]
    gram = (0.5 * np.array(shared) + constant) ** degree
    current, mean = np.zeros((2, 10, n_labels))
    for chosen, labels, amounts, step in random_updates(random, 10, n_labels, 8):
        np.add.at(current, (chosen, labels), amounts)
        np.add.at(mean, (chosen, labels), amounts * (8 - step) / 8)
        for generator in solvers:
            generator.scorer.update(rows, chosen, labels, amounts, step)
            # Scoring between updates exercises the dual solver's cache.
            scores = generator.scorer.score(rows)[:, :n_labels]
            np.testing.assert_allclose(scores, gram @ current, atol=1e-5 * gram.max())
    for generator in solvers:
        scorer = Generator.from_state(family, generator.averaged(8).to_state()).scorer
        np.testing.assert_allclose(scorer.score(rows)[:, :n_labels], gram @ mean, atol=1e-5 * gram.max())


def test_every_weight_can_be_read_in_words():
    family = Family(
        "parts", [BasicFeature("word", ["cat", "dog"]), BasicFeature("tags", ["N", "V"], is_set=True)]
    )
    generator = Generator.untrained(family, [Template(("word", "tags")), Template(())])
    rows = Rows(np.array([[1, 0]], np.int32), pack_sets([[0, 1]])[1])
    generator.scorer.update(rows, np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1, np.float32), 0)
    described = {generator.describe(origin) for origin in generator.scorer.to_arrays()["features"]}
    assert described == {"bias", "word=dog tags=N", "word=dog tags=V"}


def test_features_under_the_count_cut_off_get_no_weight():
    family = Family("parts", [BasicFeature("word")], ["x", "y"])
    rows = Rows(np.array([[5], [5], [6]], np.int32), np.zeros(0, np.int32))
    scorer = from_settings(family, Basic(min_count=2), rows).scorer
    scorer.update(rows, np.array([0, 2]), np.array([1, 1]), np.ones(2, np.float32), 0)
    assert scorer.score(rows)[:, 1].tolist() == [1, 1, 0]


@pytest.mark.parametrize(("spare_singles", "of_rare_row"), [(False, 0), (True, 2)])
def test_single_features_can_be_spared_the_count_cut_off(spare_singles, of_rare_row):
    family = Family("parts", [BasicFeature("a"), BasicFeature("b")], ["x", "y"])
    rows = Rows(np.array([[5, 5], [5, 5], [6, 6]], np.int32), np.zeros(0, np.int32))
    training = TrainingRows(lambda _: (rows, np.ones(3, np.int32)), 1, 3)
    features = Basic(min_count=2, spare_singles=spare_singles)
    chosen = [Template(("a",)), Template(("b",)), Template(("a", "b"))]
    scorer = features.build(family, training, Design(chosen)).scorer
    scorer.update(rows, np.array([0, 2]), np.array([1, 1]), np.ones(2, np.float32), 0)
    assert scorer.score(rows)[:, 1].tolist() == [3, 3, of_rare_row]


def test_templates_too_large_for_memory_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**9)
    sizes = {"word": 50_000, "next": 50_000, "pos": 40}
    family = Family("tokens", [BasicFeature(name, [""] * size) for name, size in sizes.items()])
    small, large = Template(("word", "pos")), Template(("word", "next"))
    assert prod(sizes[name] for name in small.features) * 160 < 10**9
    memory.refuse_if_too_large(family, [small], 10**8)
    with pytest.raises(EslError, match="costliest is 'word next'"):
        memory.refuse_if_too_large(family, [small, large], 10**8)


def test_a_kernel_too_large_to_write_out_points_to_the_dual_solver():
    family = Family("parts", [BasicFeature(f"f{number}") for number in range(60)])
    with pytest.raises(EslError, match="solver to dual"):
        from_settings(family, PolynomialKernel(degree=4))


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_hides_each_basic_feature_at_its_rate_and_every_template_that_has_it(rate):
    family, random = family_of(1), np.random.default_rng(0)
    values = np.column_stack([random.integers(10**6, size=(4000, 3)), np.zeros((4000, 2))]).astype(np.int32)
    rows, every_row = Rows(values, np.array([1, 7], np.int32)), np.arange(4000)
    written = ["a", "b", "s", "ab", "as"]
    generator = Generator.untrained(family, [Template(tuple(names)) for names in written])
    conjunctions = generator.scorer.conjunctions
    fired, ends = conjunctions.buffer_for(rows, 4000), np.empty(4000, np.int64)
    with conjunctions.dropping(rate, salt=1):
        conjunctions.fire(rows, 0, 4000, fired, ends)
        generator.scorer.update(rows, every_row, 0 * every_row, np.ones(4000, np.float32), 0)
    # Templates with sets fire last.
    a, b, ab, s, a_s = (fired.keys[: ends[-1]].reshape(4000, 5) == DROPPED_KEY).T
    np.testing.assert_allclose(
        [a.mean(), b.mean(), s.mean(), (a & b).mean()], [rate] * 3 + [rate**2], atol=0.03
    )
    assert (ab == a | b).all()
    assert (a_s == a | s).all()
    learned = generator.scorer.to_arrays()
    totals = np.bincount(learned["features"][learned["owners"], 0], learned["weights"])
    assert totals.tolist() == [(~lost).sum() for lost in (a, b, s, ab, a_s)]
    conjunctions.fire(rows, 0, 4000, fired, ends)
    assert DROPPED_KEY not in fired.keys[: ends[-1]]


def test_the_two_solvers_agree_under_dropout():
    family, scores = family_of(5), []
    for solver in ("dual", "explicit"):
        random = np.random.default_rng(0)
        generator = from_settings(family, PolynomialKernel(scale=0.5, solver=solver))
        _, rows = random_rows(random, 10)
        for chosen, labels, amounts, step in random_updates(random, 10, 5, 8):
            with generator.scorer.conjunctions.dropping(0.3, salt=step):
                generator.scorer.update(rows, chosen, labels, amounts, step)
                during = generator.scorer.score(rows)
        restored = Generator.from_state(family, generator.averaged(8).to_state())
        scores.append(np.array([during, generator.scorer.score(rows), restored.scorer.score(rows)])[..., :5])
    np.testing.assert_allclose(*scores, atol=1e-3)
    assert not np.allclose(scores[0][0], scores[0][1])
