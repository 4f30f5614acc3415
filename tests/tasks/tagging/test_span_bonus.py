from itertools import product

import numpy as np
import pytest

from esl_lab import EslError, Model
from esl_lab.compiled.lanes import padded
from esl_lab.corpus.schemes import all_tags, legal_pairs, read_spans
from esl_lab.corpus.table import Column
from esl_lab.lab.analysis.explanations import explain
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.tasks.tagging.span_bonus import ScoredSentences

TRAIN, DEV = probe_corpora("entities")
SOME = TRAIN.select(range(40))


def fitted(dev=DEV, train=SOME, **settings):
    learner = {"epochs": 4} | settings.pop("learner", {})
    return Model("chunk", features="basic", learner=learner, **settings).fit(train, dev)


def n_spans(tags):
    return len(read_spans(Column.from_strings(tags), np.array([0, len(tags)])))


def all_spans(model):
    return sum(map(n_spans, model.tag(DEV)))


@pytest.mark.parametrize("scheme", ["iob2", "ioe2", "bioes"])
@pytest.mark.parametrize("bonus", [-1.5, 0.7, 3])
def test_the_bonus_counts_once_for_each_span_as_in_exhaustive_search(scheme, bonus):
    random, tags = np.random.default_rng(0), all_tags(["X", "Y"], scheme)
    allowed, end = legal_pairs(tags, scheme), len(tags)
    tokens = np.zeros((4, padded(end)), np.float32)
    tokens[:, :end] = random.normal(size=(4, end))
    pairs = random.normal(size=allowed.shape).astype(np.float32)

    def score(sequence):
        steps = ([end, *sequence], [*sequence, end])
        if not allowed[steps].all():
            return -np.inf
        spans = n_spans([tags[tag] for tag in sequence])
        return tokens[range(4), sequence].sum() + pairs[steps].sum() + bonus * spans

    found = ScoredSentences(tags, scheme, tokens, np.array([0, 4]), allowed, pairs).best_tags(bonus)
    assert tuple(found.codes) == max(product(range(end), repeat=4), key=score)


def test_a_number_trades_precision_for_recall_and_leaves_the_weights_alone():
    shy, plain, bold = (fitted(None, span_bonus=bonus) for bonus in (-20, 0, 20))
    assert all_spans(shy) < all_spans(plain) < all_spans(bold)
    assert [epoch.mistakes for epoch in bold.history] == [epoch.mistakes for epoch in plain.history]


@pytest.mark.parametrize("kind", ["perceptron", "mira", "crf"])
def test_the_chosen_bonus_finds_missed_names_under_each_learner_and_is_saved(kind, tmp_path):
    # Most sentences lose their places, so a model without a bonus finds too few.
    shy = [
        [(word, "O" if number % 3 and tag == "B-LOC" else tag) for word, tag in zip(*sentence, strict=True)]
        for number, sentence in enumerate(zip(TRAIN.sentences("1"), TRAIN.sentences("2"), strict=True))
    ]
    plain, model = (fitted(train=shy, span_bonus=bonus, learner={"kind": kind}) for bonus in (0, "auto"))
    best = model.history[model.best_epochs["main"] - 1]
    assert model.task.span_bonus == best.extra["span_bonus"] > 0
    assert model.score(DEV) == best.dev_score > plain.score(DEV)
    model.save(tmp_path / "m")
    assert Model.load(tmp_path / "m").tag(DEV) == model.tag(DEV)


def test_every_view_of_a_prediction_has_the_bonus():
    model = fitted(span_bonus=2.5, scheme="iob2", learner={"kind": "crf", "temperature": 1})
    sentences = [words[:3] for words in DEV.sentences("1")[:15]]
    has_shown_the_bonus = False
    for words, tags in zip(sentences, model.tag(sentences), strict=True):
        (ranked,) = model.n_best([words], 1000)
        assert (
            ranked[0][1] == tags == model.predict([[(w, "_") for w in words]], known=True)["chunk"].strings()
        )
        weights = np.exp([-behind for behind, _ in ranked])
        decisions, (marginals,) = explain(model, [words]), model.marginals([words])
        for token, tag in enumerate(tags):
            agrees = np.array([sequence[token] == tag for _, sequence in ranked])
            lead = ranked[agrees.argmin()][0]
            assert model.confidences([words])[token] <= lead + 1e-3
            assert decisions[token].lead == pytest.approx(lead, abs=1e-3)
            assert marginals[token][tag] == pytest.approx(weights[agrees].sum() / weights.sum(), abs=1e-3)
            has_shown_the_bonus |= "span bonus" in decisions[token].features["feature"].tolist()
    assert has_shown_the_bonus


def test_a_refit_and_continued_training_keep_the_bonus_that_was_chosen():
    model = fitted(span_bonus="auto")
    assert fitted(span_bonus="auto", learner={"refit": True}).task.span_bonus == model.task.span_bonus
    more = TRAIN.select(range(40, 80))
    assert model.continued().fit(more).task.span_bonus == model.task.span_bonus
    again = model.continued().fit(more, DEV)
    assert again.task.span_bonus == again.history[again.best_epochs["main"] - 1].extra["span_bonus"]


def test_without_development_data_the_bonus_follows_the_learners_scale():
    crf, perceptron = (fitted(None, span_bonus="auto", learner={"kind": k}) for k in ("crf", "perceptron"))
    assert 0 < 2 * crf.task.span_bonus < perceptron.task.span_bonus


@pytest.mark.parametrize("bonus", ["best", True, None, float("nan"), 1e30])
def test_a_bad_bonus_is_refused(bonus):
    with pytest.raises(EslError, match="span_bonus: give auto, or a number"):
        Model("chunk", span_bonus=bonus)
