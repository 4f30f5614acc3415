"""The two tasks from end to end, and the candidates and features behind them."""

import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.mentions import Mentions, read_mentions, write_mentions
from esl_lab.corpus.streams import stream_corpus
from esl_lab.corpus.table import Column
from esl_lab.lab.analysis import draw_document, explain
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.learners.training import FitCache
from esl_lab.model import FitContext
from esl_lab.tasks.documents.language import Language, find_language, read_language
from esl_lab.tasks.documents.mention_features import mention_table
from esl_lab.tasks.documents.profiles import Profiles
from esl_lab.tasks.documents.proposals import from_dependencies, from_trees
from esl_lab.tasks.documents.text import Text
from esl_lab.tasks.quote.spans import propose_quotes

SMALL = {"learner": {"margin": 10, "epochs": 4}}
WAYS = {
    "dependencies": ("coref", "conllu", {}),
    "trees": ("coref", "conll2012", {"features": "manual"}),
    "learned": ("coref", "named", {"features": "basic", "language": "none"}),
    "quotes with coreference": ("quote", "named", {"inputs": "word,coref"}),
    "quotes from words": ("quote", "named", {"features": "manual", "boundaries": "learned"}),
}


@pytest.fixture(scope="module", params=WAYS)
def fitted(request, stories):
    task, kind, settings = WAYS[request.param]
    model = Model(task, **SMALL, **settings).fit(stories(n_documents=30).corpus(kind))
    return model, stories(n_documents=4, seed=1).corpus(kind)


def answers(model, corpus):
    column = model.settings.target
    predicted = model.predict(corpus)
    if model.task_name == "quote":
        return predicted[column].strings()
    mentions = read_mentions(predicted, column)
    return write_mentions(mentions, corpus).strings()


def test_a_model_learns_the_stories_and_survives_saving(fitted, tmp_path):
    model, test = fitted
    assert model.score(test) > 85
    model.save(tmp_path / "model.esl")
    assert answers(Model.load(tmp_path / "model.esl"), test) == answers(model, test)


def test_only_the_inputs_are_read(fitted):
    model, test = fitted
    order = np.random.default_rng(0).permutation(test.n_tokens)
    others = {name: test[name].take(order) for name in test.columns if name not in model.settings.inputs}
    assert model.settings.target in others
    assert answers(model, test.with_columns(others)) == answers(model, test)


def test_a_streamed_file_is_cut_between_documents(fitted):
    model, test = fitted
    blocks = list(stream_corpus([render_corpus(test)], "stories", model.task.reads_documents, size=1))
    assert len(blocks) == len(test.documents) - 1
    assert np.vstack([model.evaluate(block).counts for block in blocks]) == pytest.approx(
        model.evaluate(test).counts
    )


def test_empty_and_tiny_inputs_are_predicted(fitted):
    model, test = fitted
    assert model.predict(test.select([])).n_tokens == 0
    lone = {"word": "Hm", "head": "0", "deprel": "root"}
    columns = {name: Column.from_strings([lone.get(name, "-")]) for name in model.settings.inputs}
    corpus = Corpus(columns, np.array([0, 1]), format=test.format)
    assert len(model.predict(corpus)[model.settings.target].codes) == 1


def test_decisions_are_explained_and_documents_drawn(fitted):
    model, test = fitted
    sentence = int(test.documents[1]) + 1
    decisions = model.task.decisions(test, sentence)
    assert decisions and all(
        test.offsets[sentence] <= d.token < test.offsets[sentence + 1] for d in decisions
    )
    assert len(explain(model, test, sentence)) == len(decisions)
    words = test["word"].with_values([word.replace("saw", "<b>$x$") for word in test["word"].values])
    page = draw_document(test.with_columns({"word": words}), 1, model)._repr_html_()
    assert "&lt;b&gt;$x$" in page and "<b>$" not in page


def test_an_empty_column_is_not_asked_for_later(stories):
    train = stories().corpus("conll2012")
    blanked = train.with_columns(dict.fromkeys(("pos", "parse", "ner"), train["sense"]))
    model = Model("coref", features="basic", **SMALL).fit(blanked)
    assert model.settings.inputs == ["word"]
    assert model.score(stories(seed=1).corpus("named")) > 85


def test_gold_mentions_give_spans_and_no_entities(stories):
    model = Model("coref", mentions="gold", **SMALL).fit(stories().corpus("named"))
    test = stories(seed=1).corpus("named")
    gold = read_mentions(test, "coref")
    unlinked = test.with_columns({"coref": write_mentions(Mentions.of(gold.starts, gold.ends), test)})
    assert answers(model, unlinked) == answers(model, test)
    assert model.score(test) > 90
    with pytest.raises(EslError, match="reads gold mentions"):
        model.tag([["Tom", "saw"]])


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": {"trees": "closest", "update": "document", "root_loss": 1}, "entity_features": False},
        {"features": {"kind": "kernel", "degree": 1}},
    ],
)
def test_other_settings_learn_and_a_cache_changes_nothing(stories, settings):
    train, dev, cache = stories(n_documents=30).corpus("conllu"), stories(seed=1).corpus("conllu"), FitCache()
    settings = settings | {"learner": {"margin": 1, "epochs": 5} | settings.get("learner", {})}
    cold, warm = Model("coref", **settings), Model("coref", **settings)
    for model in (cold, warm):
        model.learn(train, dev, FitContext(cache=cache))
    assert [epoch.mistakes for epoch in cold.history] == [epoch.mistakes for epoch in warm.history]
    assert warm.score(dev) == max(epoch.dev_score for epoch in warm.history) > 80
    assert warm.history[0].extra == {"mention_recall": 100, "sieve_recall": 100, "ceiling": 100}


def test_the_rule_takes_the_mention_beside_the_speech_verb(stories):
    model = Model("quote", attribution="rule", inputs="word,coref").fit(stories().corpus("named"))
    words = ["Ida", "saw", "Tom", "“", "come", "here", "”", ",", "then", "Ben", "said"]
    rows = [(word, f"({place})" if word.istitle() else "-") for place, word in enumerate(words)]
    assert model.tag([rows])[0] == [*"---", "(quote:1", *"--", "quote:1)", *"--", "(author:1)", "-"]


@pytest.mark.parametrize(("task", "message"), [("coref", "nothing to learn"), ("quote", "no quotations")])
def test_training_data_without_answers_is_refused(task, message):
    with pytest.raises(EslError, match=message):
        Model(task).fit(parse_corpus("a -\nb -\n"))


@pytest.mark.parametrize(("code", "language"), [("en", "english"), ("zh", "chinese"), ("ar", "arabic")])
@pytest.mark.slow
def test_the_ontonotes_specs_run_on_a_copy_in_the_usual_layout(stories, tmp_path, code, language):
    for seed, part in enumerate(("train", "development", "test")):
        folder = tmp_path / "conll-2012/v4/data" / part / "data" / language / "annotations/nw/made_up/00"
        folder.mkdir(parents=True)
        text = stories(code, 30 if part == "train" else 4, seed).conll2012()
        (folder / "story_0000.v4_gold_conll").write_text(text.replace("(NP*)", "*"), encoding="utf-8")
        (folder / "story_0000.v4_auto_conll").write_text(text.replace("(0)", "-"), encoding="utf-8")
    overrides = [
        f"corpus.path={tmp_path}",
        "seeds=0",
        "learner.margin=10",
        "learner.epochs=3",
        "keep_model=false",
    ]
    (record,) = run_spec(load_spec(f"coref_ontonotes_{code}", overrides).only(["efg"])).records
    assert record.test.score > 85


def text_of(rows, columns=("word",), language="en"):
    corpus = Corpus.from_sentences([[token.split("/") for token in row.split()] for row in rows], columns)
    return Text(corpus, columns, find_language(language, corpus["word"]))


def spelt(text, spans):
    words = text.words.strings()
    return [" ".join(words[start:end]) for start, end in zip(spans.starts, spans.ends, strict=True)]


def test_mentions_from_dependencies():
    row = (
        "It/PRON/6/nsubj was/AUX/6/cop in/ADP/6/case Ann/PROPN/6/nmod:poss 's/PART/4/case house/NOUN/0/root "
        "and/CCONJ/8/cc garden/NOUN/6/conj ./PUNCT/6/punct"
    )
    text = text_of([row], ("word", "pos", "head", "deprel"))
    assert spelt(text, from_dependencies(text)) == [
        "It",
        "Ann 's house and garden",
        "Ann 's house",
        "Ann 's",
        "garden",
    ]
    with pytest.raises(EslError, match="token 1: the heads form a cycle"):
        from_dependencies(text_of(["a/NOUN/2/obj b/NOUN/1/obj"], ("word", "pos", "head", "deprel")))


def test_mentions_heads_and_roles_from_trees():
    row = "her/PRP$/(S(NP(NP*/* old/JJ/*/* dog/NN/*)/* from/IN/(PP*/* Rome/NNP/(NP*)))/(GPE) ran/VBD/(VP*))/*"
    text = text_of([row], ("word", "pos", "parse", "ner"))
    mentions = from_trees(text)
    table = mention_table(Profiles(text, mentions))
    assert spelt(text, mentions) == ["her old dog from Rome", "her old dog", "her", "Rome"]
    assert table["head"].strings() == ["dog", "dog", "her", "rome"]
    assert table["role"].strings() == ["S", "NP", "NP", "PP"]
    assert table["form"].strings() == ["possessive noun", "possessive noun", "she", "name"]


@pytest.mark.parametrize(
    ("language", "phrase", "head", "form", "gender"),
    [
        ("en", "a kind , old woman of Kent", "woman", "indefinite noun", "female"),
        ("en", "Mr. Quill , the clerk", "quill", "name", "male"),
        ("pt", "a mãe cansada de o rapaz", "mãe", "definite noun", "female"),
        ("zh", "他 们", "们", "他们", "unknown"),
        ("ar", "-هُوَ#huwa#x", "هو", "هو", "male"),
        ("none", "die alte Frau", "frau", "name", "unknown"),
    ],
)
def test_mentions_from_words_alone(language, phrase, head, form, gender):
    text = text_of([phrase], language=language)
    table = mention_table(Profiles(text, Mentions.of(np.array([0]), np.array([text.n_tokens]))))
    assert [table[name].strings()[0] for name in ("head", "form", "gender")] == [head, form, gender]


def test_a_language_is_recognised_or_read_from_a_file(tmp_path):
    def words(text):
        return Column.from_strings(text.split())

    assert "ela" in find_language("auto", words("a mãe de o rapaz disse que sim")).pronouns
    assert find_language("auto", words("äiti sanoi että kyllä")) == Language()
    path = tmp_path / "fi.toml"
    path.write_text('[pronouns]\nhan = { forms = "hän hänen" }\n', encoding="utf-8")
    assert read_language(str(path)).pronoun_of == {"hän": "han", "hänen": "han"}
    path.write_text('plural = "("')
    with pytest.raises(EslError, match=r"fi\.toml: plural: not a regular expression"):
        read_language(str(path))


def test_editing_a_language_file_makes_a_new_run(stories, tmp_path):
    (tmp_path / "train.txt").write_text(stories().named(), encoding="utf-8")
    (tmp_path / "own.yaml").write_text("{task: coref, corpus: {train: train.txt}, language_file: own.toml}")
    keys = set()
    for head in ("first", "last"):
        (tmp_path / "own.toml").write_text(f'head = "{head}"')
        (job,) = plan_jobs(load_spec(tmp_path / "own.yaml"))
        assert read_language(job.labels.settings["language_file"]).head == head
        keys.add(job.key)
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        (["“ Go .", "Say ‘ no ’ . ” he said"], ["“ Go . Say ‘ no ’ . ”", "Go . Say ‘ no ’ .", "‘ no ’"]),
        (['" One .', '" Two . "', 'She said " three " .'], ['" One .', '" Two . "', '" three "']),
        (["“ Never closed .", "He left ."], ["“ Never closed ."]),
        (
            ["‘ One two three four five six seven boys ’ hats , ’ he said"],
            ["‘ One two three four five six seven boys ’ hats , ’"],
        ),
        (["— Come up , he said .", "— No .", "Never ."], ["— Come up ,", "Come up", "— No . Never ."]),
        (["Ann : Yes .", "Soon .", "Bo : No ."], ["Yes . Soon .", "No ."]),
        (["He said that it rained .", "It snowed , she added ."], ["that it rained", "It snowed"]),
    ],
)
def test_candidate_quotations(rows, wanted):
    text = text_of(rows)
    assert set(wanted) <= set(spelt(text, propose_quotes(text)))


@pytest.mark.parametrize(
    ("task", "settings"), [("coref", {"mentions": "gold"}), ("quote", {"inputs": "word,coref"})]
)
def test_a_real_document_is_predicted_alike_alone_and_among_others(mirror, task, settings):
    from esl_lab.corpus.catalogue import load_corpus

    mirror("litbank")
    splits = load_corpus("litbank")
    model = Model(task, features="manual", learner={"epochs": 2}, **settings).fit(splits.dev)
    corpus = parse_corpus(render_corpus(splits.train.select(range(splits.train.documents[6]))))
    together = model.evaluate(corpus)
    assert together.score > 60
    for number, counts in enumerate(together.counts):
        alone = model.evaluate(corpus.select(range(*corpus.documents[number : number + 2])))
        assert alone.counts[0] == pytest.approx(counts)
