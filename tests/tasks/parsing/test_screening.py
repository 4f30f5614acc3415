"""The screen that spares the pruner most arcs."""

from itertools import pairwise

import numpy as np
import pytest

from esl_lab import Model
from esl_lab.corpus.formats import render_corpus
from esl_lab.corpus.trees import read_heads
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.tasks.parsing.features import TokenFeatures
from esl_lab.tasks.parsing.rows import DISTANCE_LIMITS, N_DISTANCES, N_TAGS
from esl_lab.tasks.parsing.screening import SCREEN_SHAPE, learn_screen, screened

NOTHING = np.zeros(0, np.int32)


@pytest.fixture(scope="module")
def treebank():
    train, _ = probe_corpora("treebank")
    return TokenFeatures.learn(train, ["word", "pos"]).encode(train), read_heads(train, "head")


def heads_of(candidates):
    return [candidates.heads[start:end].tolist() for start, end in pairwise(candidates.starts)]


@pytest.mark.parametrize("with_gold", [False, True])
def test_it_lists_the_heads_that_a_look_at_every_arc_would(treebank, with_gold):
    sentences, gold = treebank
    screen, expected = np.random.default_rng(0).random(SCREEN_SHAPE) < 0.3, []
    for start, end in pairwise(sentences.offsets.tolist()):
        tags = [N_TAGS, *sentences.tags[start:end]]
        for word in range(1, len(tags)):
            heads = {word - 1, gold[start + word - 1]} if with_gold else {word - 1}
            for head in set(range(len(tags))) - {word}:
                place = (word > head) * N_DISTANCES + np.searchsorted(DISTANCE_LIMITS, abs(word - head))
                if screen[tags[head], tags[word], place]:
                    heads.add(head)
            expected.append(sorted(heads))
    assert heads_of(screened(sentences, screen, gold if with_gold else NOTHING)) == expected


def test_it_rules_out_most_arcs_and_hardly_a_right_one(treebank):
    sentences, gold = treebank
    kept = heads_of(screened(sentences, learn_screen(sentences, gold, 0.005), NOTHING))
    assert sum(map(len, kept)) < (np.diff(sentences.offsets) ** 2).sum() / 2
    assert np.mean([head in own for head, own in zip(gold, kept, strict=True)]) > 0.99


def test_it_travels_in_the_model_and_stays_when_training_continues():
    train, dev = probe_corpora("treebank")
    model = Model("parse", features="basic", labeller=None, pruner={"least_probability": 0.05}).fit(train)
    loaded = Model.from_state(model.to_state())
    assert render_corpus(loaded.predict(dev)) == render_corpus(model.predict(dev))
    assert np.array_equal(loaded.continued().fit(dev).task.screen, model.task.screen)
