"""The learner on a task of the tests' own, whose rows come in each of the three ways."""

import numpy as np
import pytest

from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.features.generator import Generator
from esl_lab.features.rows import BasicFeature, Family, Rows
from esl_lab.features.templates import Template
from esl_lab.learners.problem import difference
from esl_lab.learners.settings import LearnerSettings
from esl_lab.learners.stage import Stage
from esl_lab.learners.training import Training

STORED, COMPUTED, REQUESTED = range(3)
FAMILY = Family("items", [BasicFeature("item"), BasicFeature("previous"), BasicFeature("bag", is_set=True)])


@kernel
def item_row(item, previous):
    """The bag holds the item's two lowest bits."""
    members = np.empty(3, np.int32)
    members[0], members[1], members[2] = 2, item & 1, 2 + (item >> 1 & 1)
    values = np.empty((1, 3), np.int32)
    values[0, 0], values[0, 1], values[0, 2] = item, previous, 0
    return Rows(values, members)


class Walk(Struct):
    """Choose one of four items at each position, greedily. A part is (position, previous item, item).

    `way` says whether a row is read from a table, computed for the example, or asked for by the search.
    """

    scorer: object
    table: Rows
    answers: np.ndarray
    way: int

    @kernel
    def score(self, example):
        if self.way == STORED:
            return self.scorer.score(self.table)
        scores = np.zeros((20, 1), np.float32)
        if self.way == COMPUTED:
            for row in range(20):
                scores[row, 0] = self.scorer.score(item_row(row % 4, row // 4))[0, 0]
        return scores

    @kernel
    def gold(self, example, scored):
        parts, previous = np.empty(self.answers.shape[1], np.int64), 4
        for position in range(len(parts)):
            parts[position] = 20 * position + 4 * previous + self.answers[example, position]
            previous = self.answers[example, position]
        return parts

    @kernel
    def decode(self, example, scored, margin):
        parts, previous = np.empty(self.answers.shape[1], np.int64), 4
        for position in range(len(parts)):
            best, top = 0, -np.inf
            for item in range(4):
                asked = self.way == REQUESTED
                score = (
                    self.scorer.score(item_row(item, previous))[0, 0]
                    if asked
                    else scored[4 * previous + item, 0]
                )
                if score + margin * (item != self.answers[example, position]) > top:
                    best, top = item, score + margin * (item != self.answers[example, position])
            parts[position], previous = 20 * position + 4 * previous + best, best
        return parts

    @kernel
    def update(self, example, scored, parts, amounts, step):
        first = np.zeros(1, np.int64)
        for index in range(len(parts)):
            row = parts[index] % 20
            self.scorer.update(item_row(row % 4, row // 4), first, first, amounts[index:], step)


def all_rows():
    rows = [item_row(row % 4, row // 4) for row in range(20)]
    values = np.concatenate([row.values for row in rows])
    values[:, 2] = 3 * np.arange(20)
    return Rows(values, np.concatenate([row.members for row in rows]))


def train(answers, templates, way=STORED, score_dev=None, seed=0, **settings):
    generator = Generator.untrained(FAMILY, [Template(tuple(names.split())) for names in templates])
    problem = Walk(generator.scorer, all_rows(), np.array(answers), way)
    training = Training(seed)
    frozen = training.fit(
        Stage(problem, {"items": generator}, np.arange(len(answers)), LearnerSettings(**settings), score_dev)
    )
    return frozen["items"].scorer.score(all_rows()).reshape(5, 4), training


def test_the_difference_of_two_structures():
    parts, amounts = difference(np.array([1, 4, 6]), np.array([0, 4, 7, 9]))
    assert (parts.tolist(), amounts.tolist()) == ([0, 1, 6, 7, 9], [-1, 1, 1, -1, -1])


def test_the_plain_algorithm_worked_on_paper():
    # Item 0 wins the first tie and is wrong; then item 1 wins and is wrong; then item 2 wins and is right.
    scores, training = train([[1], [2], [2]], ["item"], epochs=1, shuffle=False, average=False)
    assert scores[4].tolist() == [-1, 0, 1, 0]
    assert training.history[0].mistakes == 2


def test_averaging_worked_on_paper():
    scores, _ = train([[1], [2], [2]], ["item"], epochs=1, shuffle=False)
    np.testing.assert_allclose(
        scores[4], np.mean([[-1, 1, 0, 0], [-1, 0, 1, 0], [-1, 0, 1, 0]], axis=0), atol=1e-6
    )


@pytest.mark.parametrize("margin", [0.5, 7.5])
def test_updates_go_on_until_the_gold_part_leads_by_the_margin(margin):
    scores, training = train([[2]], ["item"], epochs=30, margin=margin, average=False)
    assert margin <= scores[4, 2] - np.delete(scores[4], 2).max() < margin + 2
    assert training.history[-1].mistakes == 0


def test_decay_makes_later_updates_count_more():
    scores, _ = train([[1], [2]], ["item"], epochs=1, shuffle=False, average=False, decay=4)
    assert scores[4].tolist() == [-1, -2, 3, 0]


def test_stored_computed_and_requested_rows_learn_the_same_from_sets():
    answers = [[1, 2, 3, 0, 1], [1, 2, 3, 0, 1]]
    learned = [
        train(answers, ["previous bag"], way, epochs=60, margin=1.5, average=False)[0]
        for way in (STORED, COMPUTED, REQUESTED)
    ]
    assert learned[0].argmax(axis=1).tolist() == [1, 2, 3, 0, 1]
    assert np.array_equal(learned[0], learned[1]) and np.array_equal(learned[0], learned[2])


def test_a_seed_fixes_the_order_of_examples():
    answers = np.random.default_rng(0).integers(4, size=(30, 3))
    first, again, other = (train(answers, ["item previous"], seed=seed, epochs=2)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_early_stopping_keeps_the_best_epoch():
    answers = np.random.default_rng(0).integers(4, size=(30, 3))
    curve = iter([50, 70, 60, 65, 99])
    stopped, training = train(answers, ["item previous"], score_dev=lambda _: (next(curve), {}), patience=2)
    assert [epoch.dev_score for epoch in training.history] == [50, 70, 60, 65]
    assert np.array_equal(stopped, train(answers, ["item previous"], epochs=2)[0])
