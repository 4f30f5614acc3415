"""N-best output, confidence, known tags, partial annotation and continued training."""

import json
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import Corpus, EslError, Model
from esl_lab.compiled.lanes import padded
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.schemes import all_tags, read_spans, write_spans
from esl_lab.corpus.table import Column
from esl_lab.decoders.alternatives import best_sequences, tags_with_leads
from esl_lab.decoders.viterbi import Transitions
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.tasks.tagging.partial import known_span_tags
from tests.tasks.parsing.test_parse import CROSSING, PLAIN


@settings(max_examples=60)
@given(st.integers(0, 9999), st.integers(1, 4), st.integers(2, 4), st.sampled_from([0, 0.3]))
def test_alternatives_against_exhaustive_search(seed, n_tokens, n_tags, forbidden):
    random = np.random.default_rng(seed)
    allowed = random.random((n_tags + 1, n_tags + 1)) >= forbidden
    allowed[[0, 0, -1], [0, -1, 0]] = True
    pairs = random.integers(-9, 9, allowed.shape).astype(np.float32)
    scores = random.integers(-9, 9, (n_tokens, padded(n_tags))).astype(np.float32)
    steps = np.where(allowed, pairs, -np.inf)
    totals = {
        tags: scores[range(n_tokens), tags].sum() + sum(steps[pair] for pair in pairwise([-1, *tags, -1]))
        for tags in product(range(n_tags), repeat=n_tokens)
    }
    ranked = sorted((total for total in totals.values() if total > -np.inf), reverse=True)
    forward = Transitions.of(allowed, pairs)

    found = [(behind, tuple(tags.tolist())) for behind, tags in best_sequences(scores, forward, 12)]
    assert len({tags for _, tags in found}) == len(found)
    assert [ranked[0] - behind for behind, _ in found] == [totals[tags] for _, tags in found] == ranked[:12]

    best = found[0][1]
    expected = [
        ranked[0] - max(t for tags, t in totals.items() if tags[at] != best[at]) for at in range(n_tokens)
    ]
    twice, offsets = np.vstack([scores, scores]), np.array([0, n_tokens, 2 * n_tokens])
    assert (
        tags_with_leads(twice, offsets, forward, Transitions.of(allowed.T.copy(), pairs.T.copy()))[1].tolist()
        == expected * 2
    )


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(["O", "B-X", "I-X", "I-Y"]), st.booleans()), min_size=1, max_size=7),
    st.sampled_from(["iob2", "iob1", "bioes", "ioe2", "ioe1"]),
)
def test_hiding_tags_never_rules_out_the_truth(tokens, file_scheme):
    offsets, hidden = np.array([0, len(tokens)]), np.array([is_hidden for _, is_hidden in tokens])
    spans, tags = (
        read_spans(Column.from_strings([tag for tag, _ in tokens]), offsets),
        all_tags(["X", "Y"], "bioes"),
    )
    shown = Column.from_strings(
        np.where(hidden, "O", write_spans(spans, offsets, file_scheme).strings()).tolist()
    )
    codes, choices = known_span_tags(shown, hidden, offsets, file_scheme, "bioes", tags)
    for code, truth, is_hidden in zip(
        codes, write_spans(spans, offsets, "bioes").strings(), hidden, strict=True
    ):
        assert tags[code] == truth if code >= 0 else choices[-1 - code, tags.index(truth)]
        assert (code == -1) == is_hidden


@pytest.fixture(scope="module")
def sample():
    return load_corpus("sample")


@pytest.fixture(scope="module")
def chunker(sample):
    return Model("chunk", features="manual", learner={"epochs": 3}).fit(sample.train.select(range(150)))


def hiding(corpus, share):
    tags = np.array(corpus["chunk"].strings(), object)
    hidden = np.random.default_rng(0).random(len(tags)) < share
    return corpus.with_columns({"chunk": Column.from_strings(np.where(hidden, "_", tags).tolist())}), hidden


def test_known_tags_are_kept_and_help_the_rest(chunker, sample):
    partial, hidden = hiding(sample.dev, 0.5)
    free, bound = (
        chunker.predict(partial, known=known)["chunk"].equals(sample.dev["chunk"]) for known in (False, True)
    )
    assert bound[~hidden].all() and not free[~hidden].all()
    assert bound[hidden].sum() > free[hidden].sum()


def test_a_known_tag_that_the_model_lacks_is_named(chunker):
    with pytest.raises(EslError, match="line 2: the model has no tag 'B-NEW'"):
        chunker.predict(parse_corpus("a DT _\nb NN B-NEW\nc NN _"), known=True)


def test_partly_labelled_sentences_teach_almost_as_much(sample):
    partial, _ = hiding(sample.train, 0.4)
    with pytest.raises(EslError, match="unlabelled=_"):
        Model("chunk").fit(partial)
    whole, partly = (
        Model("chunk", unlabelled="_", learner={"epochs": 4}).fit(c) for c in (sample.train, partial)
    )
    assert partly.task.file_scheme == "iob2"
    assert partly.score(sample.dev) > whole.score(sample.dev) - 3


def test_a_treebanks_unlabelled_tokens_are_neither_learned_nor_scored():
    corpus = parse_corpus(PLAIN * 5 + PLAIN.replace("NOUN", "_") * 20)
    model = Model("pos").fit(corpus)
    assert "_" not in model.task.tags
    assert model.evaluate(corpus).counts.sum(axis=0).tolist() == [80, 80]


def test_confidence_ranks_a_chunkers_errors_first(chunker, sample):
    wrong = ~chunker.predict(sample.dev)["chunk"].equals(sample.dev["chunk"])
    confidences = chunker.confidences(sample.dev)
    assert confidences.min() >= 0
    assert np.median(confidences[wrong]) < np.percentile(confidences, 15)


def test_the_commands(esl, chunker, tmp_path):
    chunker.save(tmp_path / "m")
    (tmp_path / "in.txt").write_text("the DT _\nbank NN B-VP\n")
    arguments = ("predict", tmp_path / "m", tmp_path / "in.txt")
    assert esl(*arguments, "--known").out.split("\n")[1] == "bank NN B-VP"
    rows = [line.split() for line in esl(*arguments, "--confidence").out.strip().split("\n")]
    best = json.loads(esl(*arguments, "--n-best", 3).out)["best"]
    assert [row[2] for row in rows] == best[0]["tags"] == ["B-NP", "I-NP"]
    assert float(rows[0][3]) == pytest.approx(best[1]["behind"], abs=0.01)
    assert all(
        found["tags"][1] == "B-VP"
        for found in json.loads(esl(*arguments, "--n-best", 99, "--known").out)["best"]
    )


def test_a_parsers_confidence_goes_in_misc():
    model = Model("parse").fit(parse_corpus(PLAIN * 10))
    once = model.predict(parse_corpus(PLAIN.replace("det\t_\t_", "det\t_\tSpaceAfter=No")), confidence=True)
    twice = model.predict(parse_corpus(render_corpus(once)), confidence=True)
    assert once["misc"].strings() == twice["misc"].strings()
    assert once["misc"].strings()[0].startswith("SpaceAfter=No|Confidence=")
    assert (model.confidences(once) > 0).all()


def test_a_span_model_gives_confidence_where_spans_start():
    corpus = parse_corpus("he PRP (S*\nsaid VBD *\nshe PRP (S*\nleft VBD *S)S)\n\n" * 20)
    confidences = Model("clause").fit(corpus).confidences(corpus.select([0, 1]))
    assert (confidences > 0).tolist() == [True, False, True, False] * 2


@pytest.mark.parametrize("features", ["efg", {"kind": "kernel", "solver": "dual"}])
@pytest.mark.parametrize(("task", "tags"), [("pos", ["M", "Z", "A"]), ("chunk", ["B-M", "B-Z", "B-A"])])
def test_training_continues_with_new_words_and_labels(task, tags, features, tmp_path):
    old, new = (
        [[(word, tags[n])] for n, word in words] * 10
        for words in ([(0, "the"), (1, "cat")], [(0, "the"), (2, "99")])
    )
    Model(task, features=features).fit(Corpus.from_sentences(old)).save(tmp_path / "old")
    Model.load(tmp_path / "old").continued(learner={"margin": 1}).fit(Corpus.from_sentences(new)).save(
        tmp_path / "new"
    )
    assert Model.load(tmp_path / "new").tag([["the"], ["cat"], ["99"]]) == [[tag] for tag in tags]


def test_carried_weights_score_as_before(chunker, sample):
    # With no margin or dropout, sentences that the model already gets right teach it nothing.
    agreed = chunker.predict(sample.dev)
    continued = chunker.continued(learner={"margin": 0, "dropout": 0, "epochs": 1}).fit(agreed)
    np.testing.assert_allclose(
        continued.confidences(sample.test), chunker.confidences(sample.test), atol=1e-2
    )


def test_a_parser_continues_with_new_relations():
    model = Model("parse").fit(parse_corpus(PLAIN * 10)).continued().fit(parse_corpus(PLAIN + CROSSING * 10))
    assert model.evaluate(parse_corpus(PLAIN + CROSSING)).details["las"] == 100


def test_continuing_by_command(esl, chunker, tmp_path):
    chunker.save(tmp_path / "old")
    (tmp_path / "new.txt").write_text("wow UH B-INTJ\n\n" * 20)
    arguments = (
        "train",
        "chunk",
        tmp_path / "new.txt",
        "--from",
        tmp_path / "old",
        "-o",
        tmp_path / "new",
        "--no-track",
    )
    assert "features: it cannot change" in esl(*arguments, "--features", "efg").err
    assert esl(*arguments).status == 0
    assert Model.load(tmp_path / "new").tag([[("wow", "UH")], [("the", "DT"), ("bank", "NN")]]) == [
        ["B-INTJ"],
        ["B-NP", "I-NP"],
    ]


@pytest.mark.parametrize(
    ("task", "layout", "settings"),
    [
        ("pos", "tags", {}),
        ("chunk", "entities", {}),
        ("chunk", "chunks", {"method": "filter_rank"}),
        ("clause", "clauses", {}),
        ("parse", "treebank", {}),
        ("lemma", "lemmas", {}),
    ],
)
def test_confidence_comes_with_the_usual_answers_from_one_decoding(task, layout, settings, monkeypatch):
    train, dev = probe_corpora(layout)
    model = Model(task, features="basic", learner={"epochs": 2}, **settings).fit(train)
    usual = model.predict(dev)
    monkeypatch.setattr(type(model.task), "predict", None)
    confident = model.predict(dev, confidence=True)
    for name in set(usual.columns) - {"misc"}:
        assert confident[name].strings() == usual[name].strings()
