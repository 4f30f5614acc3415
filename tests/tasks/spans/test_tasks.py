import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model, evaluate, read_corpus
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.schemes import read_spans, write_spans
from esl_lab.lab.analysis import draw_spans, explain, heaviest_features
from esl_lab.learners.training import FitCache
from esl_lab.model import FitContext


@pytest.fixture(scope="module")
def model(toy):
    return Model("clause").fit(*toy)


def saved(model, path):
    model.save(path)
    return path.read_bytes()


def test_nested_typed_spans_are_learned_and_written_back(model, toy, toy_text):
    assert render_corpus(model.predict(toy[1])) == toy_text(60, 1)
    assert set(model.evaluate(toy[1]).details["types"]) == {"NP", "S"}
    assert model.tag([[("the", "DT", "B-NP"), ("fox", "NN", "I-NP"), ("slept", "VBD", "B-VP")]]) == [
        ["(S(NP*", "*NP)", "*S)"]
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"features": "manual"},
        {"features": "kernel", "inputs": "word", "gap_features": []},
        {"learner": {"feedback": "local", "decay": 1}},
        {"learner": {"feedback": "batch"}},
        {"learner": {"feedback": "svm", "cost": 1}},
        {"learner": {"feedback": "local", "vote": True}},
    ],
    ids=str,
)
def test_every_system_learns_and_survives_saving(toy, tmp_path, settings):
    model = Model("clause", **settings).fit(*toy)
    model.save(tmp_path / "model")
    assert model.score(toy[1]) > 95
    predicted = Model.load(tmp_path / "model").predict(toy[1])
    assert predicted["clause"].strings() == model.predict(toy[1])["clause"].strings()


def test_a_seed_gives_one_model_with_a_cold_or_warm_cache(model, toy, tmp_path):
    shared = FitContext(cache=FitCache())
    Model("clause", seed=1, learner={"margin": 5, "epochs": 1}).learn(*toy, shared)
    again = Model("clause")
    again.learn(*toy, shared)
    assert saved(again, tmp_path / "again") == saved(model, tmp_path / "model")


def test_curves_describe_the_filters(model):
    for epoch in model.history:
        curves = epoch.extra
        assert epoch.dev_score <= curves["upper_bound"] <= 100
        assert 0 < curves["start_precision"] <= 100 and 0 < curves["end_precision"] <= 100
    assert curves["start_recall"] == curves["end_recall"] == 100
    assert curves["candidates"] >= 120


def test_two_types_share_an_extent_only_if_they_do_in_training():
    corpus = parse_corpus("go (S(VP*\nhome *VP)S)\n\nwe (S*\ngo (VP*VP)S)\n\n" * 10)
    assert Model("clause").fit(corpus).tag([["go", "home"]]) == [["(S(VP*", "*VP)S)"]]


def test_closing_brackets_come_back_as_the_training_file_writes_them():
    corpus = parse_corpus("New (ORG(LOC*\nYork *)\nTimes *)\nsays *\n\n" * 10)
    assert Model("clause").fit(corpus).predict(corpus)["clause"].strings()[:4] == [
        "(ORG(LOC*",
        "*)",
        "*)",
        "*",
    ]


def test_a_third_column_that_holds_no_chunks_is_a_plain_input(model):
    corpus = parse_corpus("go VB go (S*\n, , , *\nnow RB now *S)\n\n" * 10)
    plain = Model("clause").fit(corpus)
    assert "comma" in plain.task.lexicon.values["markers"]
    assert plain.score(corpus) == 100
    with pytest.raises(EslError, match="line 1: 'go' is not a span tag"):
        model.predict(corpus)


def test_short_and_empty_inputs_are_predicted(model):
    assert [len(tags) for tags in model.tag([[("x", "y", "O")], []])] == [1, 0]
    assert model.tag([]) == []


def test_sentences_up_to_the_limit_are_searched_and_longer_ones_refused(model):
    words = [("the", "DT", "B-NP"), ("dog", "NN", "I-NP")] * 500
    assert len(model.tag([words])[0]) == 1000
    with pytest.raises(
        EslError, match="sentence 1, token 1: a sentence of 1,001 words, over the limit of 1,000"
    ):
        model.tag([[*words, words[0]]])


def test_training_data_without_spans_is_refused():
    with pytest.raises(EslError, match="0 types of span"):
        Model("clause").fit(parse_corpus("a *\nb *\n"))


def test_a_duplicated_gold_clause_counts_twice_as_in_the_official_scorer():
    details = evaluate("clause", parse_corpus("a (S(S* (S*\nb *S)S) *S)\n")).details
    assert (details["correct"], details["predicted"], details["gold"]) == (1, 1, 2)


def test_own_templates_bring_their_features_and_faults_name_the_line(toy):
    templates = ["word.suffix2[3] after.verbs[1]", "[spans]", "inside.word.ngrams2 last.pos[-4]"]
    model = Model("clause", features={"kind": "manual", "templates": templates}).fit(toy[0])
    assert str(model.templates["spans"][0]) == "last.pos[-4] inside.word.ngrams2"
    for line in ("pos[0]", "inside.lemma[0]"):
        with pytest.raises(EslError, match=r"features\.templates, line 2"):
            Model("clause", features={"kind": "manual", "templates": ["[spans]", line]}).fit(toy[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"span_features": ["inside.marker.pattern"]}, "span_features: 'marker' is not.*'markers'"),
        ({"gap_features": ["after.markers.count.finit"]}, "gap_features: .*'finite'"),
        ({"markers": {"verb": [{"tag": "VBD"}]}}, "markers.verb: 'tag' is not"),
        ({"learner": {"feedback": "svm", "vote": True}}, "cannot vote"),
    ],
)
def test_bad_settings_are_named(toy, settings, message):
    with pytest.raises(EslError, match=message):
        Model("clause", **settings).fit(toy[0])


def test_explanations_account_for_spans_and_filters(model, toy):
    sentence = Corpus.from_sentences(
        [[("the", "DT", "B-NP"), ("dog", "NN", "I-NP"), ("slept", "VBD", "B-VP")]]
    )
    explanations = explain(model, sentence)
    assert [one.chosen for one in explanations[:2]] == ["(S the dog slept)", "(NP the dog)"]
    assert explanations[-1].chosen == "may end S"
    assert all(one.lead > 0 for one in explanations)
    assert len(heaviest_features(model, family="spans"))


def test_spans_are_drawn_with_their_text_as_text():
    gold, predicted = parse_corpus("<b> (S(NP*NP)\n$x$ *S)\n"), parse_corpus("<b> B-VP\n$x$ O\n")
    svg = draw_spans(gold, predicted).to_svg()
    assert all(f">{text}<" in svg for text in ("&lt;b&gt;", "$x$", "S", "NP", "VP"))


@pytest.mark.parametrize(("method", "vote"), [("filter_rank", False), ("greedy", False), ("greedy", True)])
def test_chunks_by_other_methods_come_back_in_the_users_scheme(tmp_path, method, vote):
    splits = load_corpus("sample")
    train, dev = (
        part.with_columns(
            {"chunk": write_spans(read_spans(part["chunk"], part.offsets), part.offsets, "bilou")}
        )
        for part in (splits.train.select(np.arange(300)), splits.dev.select(np.arange(50)))
    )
    Model("chunk", method=method, learner={"epochs": 4, "vote": vote}).fit(train, dev).save(
        tmp_path / "model"
    )
    model = Model.load(tmp_path / "model")
    assert model.evaluate(dev).details["accuracy"] > 92
    if vote:
        with pytest.raises(EslError, match="cannot be explained"):
            explain(model, dev)
    else:
        assert all(one.lead >= 0 for one in explain(model, dev))


def test_an_unknown_method_is_named():
    with pytest.raises(EslError, match="Did you mean 'filter_rank'"):
        Model("chunk", method="filter-rank")


def test_conll2001_baseline_matches_the_organisers(mirror):
    gold = read_corpus(mirror("conll2001") / "testa3.gz")
    whole = [["(S*S)"] if n == 1 else ["(S*", *["*"] * (n - 2), "*S)"] for n in np.diff(gold.offsets)]
    details = evaluate("clause", gold, gold.with_columns({"4": Corpus.from_sentences(whole)["1"]})).details
    assert (round(details["precision"], 2), round(details["recall"], 2)) == (96.32, 35.77)
