from itertools import product

import numpy as np
import pytest

from esl_lab import Corpus, EslError
from esl_lab.lab import analysis
from esl_lab.tasks.tagging.problem import pair_rows


def sequence_scores(model, sentence):
    """Every legal tag sequence, with its score."""
    task = model.task
    scores = task.tagger.score(task.lexicon.encode(sentence), sentence.offsets, 0)[1]
    boundary, allowed = len(task.tags), task.allowed_pairs()
    pairs = task.generators["pairs"].scorer.score(pair_rows(np.arange(boundary + 1)))
    for tags in product(range(boundary), repeat=sentence.n_tokens):
        steps = ((boundary, *tags), (*tags, boundary))
        if allowed[steps].all():
            yield [task.tags[tag] for tag in tags], pairs[steps].sum() + scores[range(len(tags)), tags].sum()


@pytest.mark.parametrize(
    "features", ["efg", "kernel", {"kind": "kernel", "solver": "dual"}], ids=["efg", "explicit", "dual"]
)
def test_the_features_add_up_to_the_lead_over_the_best_sequence_that_differs(fit, features):
    model = fit(features, scheme="iob2")
    sentence = Corpus.from_sentences([[("the", "DT"), ("plan", "NN"), ("costs", "NNS")]], ["word", "pos"])
    ranked = sorted(sequence_scores(model, sentence), key=lambda item: -item[1])
    best, best_score = ranked[0]
    explanations = analysis.explain(model, sentence)
    assert [one.chosen for one in explanations] == best == model.predict(sentence)["chunk"].strings()
    for one in explanations:
        rival, rival_score = next(item for item in ranked if item[0][one.token] != one.chosen)
        assert (one.rival, one.lead) == (rival[one.token], pytest.approx(best_score - rival_score, rel=1e-3))


def test_an_explanation_names_the_words_of_its_own_sentence(efg, dev):
    (one,) = analysis.explain(efg, dev, sentence=7, token=1)
    word = dev.sentences("word")[7][1]
    assert (one.token, one.word) == (1, word)
    assert f"word[0]={word}" in one.features["feature"].tolist()
    assert analysis.decision_table([one]).loc[0, "lead"] == one.lead > 0


@pytest.mark.parametrize("place", [{"sentence": 100}, {"sentence": -1}, {"token": 500}])
def test_a_place_outside_the_corpus_is_refused(efg, dev, place):
    with pytest.raises(EslError, match="there is no such"):
        analysis.explain(efg, dev, **place)


INTERRUPTED_CALLS = """
import time
from esl_lab import Model, evaluate
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.lab import analysis

corpus = synthetic_chunks(5)
model, text = Model("chunk", features="manual").fit(corpus), render_corpus(corpus)

def repeat(call):
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline:
        call()

for call in (
    lambda: analysis.explain(model, corpus),
    lambda: analysis.template_losses(model, corpus, top=2),
    lambda: parse_corpus(text),
    lambda: evaluate("chunk", corpus, corpus),
):
    call()
    for attempt in range(50):
        interrupt(lambda: repeat(call), after=0.01 + attempt / 20_000)
"""


@pytest.mark.slow
def test_ctrl_c_while_reading_a_model_or_a_file_is_a_keyboard_interrupt(count_interrupts):
    assert count_interrupts(INTERRUPTED_CALLS) >= 190
