import numpy as np
import pytest

from esl_lab import EslError, Model, evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.table import Column
from esl_lab.corpus.trees import read_heads
from esl_lab.decoders.arc_graph import pair_number
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.tasks.lexicon import BEFORE
from esl_lab.tasks.parsing.problem import PartReader
from esl_lab.tasks.parsing.pruning import EVERY_ARC
from esl_lab.tasks.parsing.samples import training_rows


def sentence(*tokens):
    """From `word/tag/feats/head/relation`."""
    rows = [token.split("/") for token in tokens]
    lines = [
        f"{n}\t{w}\t{w}\t{t}\t_\t{f}\t{h}\t{r}\t_\t_\n" for n, (w, t, f, h, r) in enumerate(rows, start=1)
    ]
    return "".join(lines) + "\n"


PLAIN = sentence("the/DET/S/2/det", "cat/NOUN/F|S/3/nsubj", "sleeps/VERB/S/0/root", "./PUNCT/_/3/punct")
CROSSING = sentence(
    "men/NOUN/M|P/2/nsubj", "came/VERB/P/0/root", "today/ADV/_/2/advmod", "tall/ADJ/M|P/1/amod:far"
)
TRAIN = (PLAIN + CROSSING) * 10


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("features", ["manual", "efg", "kernel"])
def test_a_small_non_projective_treebank_is_learned(features, order, tmp_path):
    Model("parse", features=features, order=order).fit(parse_corpus(TRAIN)).save(tmp_path / "m")
    blank = parse_corpus(TRAIN)
    blank = blank.with_columns(dict.fromkeys(["head", "deprel"], blank["deps"]))
    assert render_corpus(Model.load(tmp_path / "m").predict(blank)) == TRAIN


@pytest.fixture(scope="module")
def model():
    return Model("parse").fit(parse_corpus(TRAIN))


def test_without_a_pruner_every_arc_is_scored():
    corpus = parse_corpus(TRAIN)
    assert Model("parse", order=1, pruner=None).fit(corpus).score(corpus) == 100
    assert Model("parse", order=1, projective=True).fit(corpus).score(corpus) < 100
    with pytest.raises(EslError, match="needs its arcs pruned"):
        Model("parse", pruner=None).fit(corpus)


@pytest.mark.parametrize("length", [1, 2, 300])
def test_any_sentence_gets_a_tree_with_one_root(model, length):
    predicted = model.predict(parse_corpus(sentence(*["sleeps/VERB/S/_/_"] * length)))
    assert np.count_nonzero(read_heads(predicted) == 0) == 1
    assert predicted["deprel"].strings().count("root") == 1


def test_a_treebank_with_several_roots_keeps_them():
    corpus = parse_corpus(sentence("go/VERB/_/0/root", "now/ADV/_/1/advmod", "./PUNCT/_/0/punct") * 10)
    assert Model("parse").fit(corpus).predict(corpus).sentences("head")[0] == ["0", "1", "0"]


def test_a_sentence_over_the_limit_is_refused(model):
    with pytest.raises(EslError, match=r"line 1: a sentence of 1,501 tokens is over the parser's limit"):
        model.predict(parse_corpus(sentence(*["a/DET/_/_/_"] * 1501)))


def test_gold_relations_never_pass_for_predictions():
    corpus = parse_corpus(TRAIN)
    assert Model("parse", labeller=None).fit(corpus).evaluate(corpus).details["las"] == 0


def test_an_extra_column_is_read_only_when_named():
    corpus = parse_corpus(TRAIN.replace("_\n", "_\tB-NP\n").replace("det\t_\t_\tB", "det\t_\t_\tI"))
    assert "chunk" not in Model("parse", order=1).fit(corpus).settings.inputs
    named = Model("parse", order=1, columns="chunk", inputs="word,pos,chunk").fit(corpus)
    assert {"head.chunk", "between.chunks"} <= set(named.task.generators["arcs"].family.names)
    assert named.score(corpus) == 100


def test_scores_count_as_the_conllx_and_ud_scorers_do():
    gold = sentence("a/X/_/2/obl:to", "b/X/_/0/root", "c/X/_/2/obj", "«/X/_/2/punct", "$/X/_/2/dep")
    predicted = sentence("a/X/_/2/obl", "b/X/_/0/root", "c/X/_/2/dep", "«/X/_/3/punct", "$/X/_/3/dep")
    evaluation = evaluate("parse", parse_corpus(gold), parse_corpus(predicted))
    assert evaluation.score == 75
    assert evaluation.details == {
        "uas": 75,
        "las": 25,
        "uas_with_punctuation": 60,
        "las_with_punctuation": 20,
        "ud_las": 40,
    }


def described(family, rows, row):
    def describe(feature, value):
        members = rows.members[value + 1 : value + 1 + rows.members[value]] if feature.is_set else [value]
        return "+".join(sorted(feature.describe(member) for member in members))

    return {f.name: describe(f, value) for f, value in zip(family.features, rows.values[row], strict=True)}


def test_rows_hold_what_their_names_say(model):
    tokens, corpus = model.task.tokens, parse_corpus(CROSSING)
    families, sentences = tokens.families(model.task.relations, guided=False), tokens.encode(corpus)
    graph, arcs, siblings, grandparents, *_ = PartReader(
        sentences, *EVERY_ARC, *tokens.widths[:0:-1], True, False
    ).read(0)
    arc = int(np.flatnonzero((graph.heads == 1) & (graph.modifiers == 4))[0])
    expected = {
        "head.word": "men", "head.tag[-1]": "<start>", "mod.lemma[-1]": "today", "mod.morph": "M+P",
        "between.verbs": "1", "between.nouns": "0", "between.tags": "ADV+VERB",
        "distance": "right <=3", "agreement": "M|P",
    }  # fmt: skip
    assert expected.items() <= described(families["arcs"], arcs, arc).items()
    expected = {
        "head.lemma": "came",
        "sibling.tag": "ADV",
        "mod.tag": "ADJ",
        "gap": "right <=1",
        "distance": "right <=2",
    }
    assert (
        expected.items()
        <= described(
            families["siblings"], siblings, graph.sibling_starts[5] + pair_number.py_func(1, 2)
        ).items()
    )
    expected = {"grandparent.lemma": "came", "head.lemma": "men", "mod.lemma": "tall", "order": "h g m"}
    assert (
        expected.items()
        <= described(families["grandparents"], grandparents, graph.grandparent_starts[arc] + 1).items()
    )
    expected = {
        "mod.tag": "NOUN",
        "next.lemma": "today",
        "last_child.tag": "ADJ",
        "head.children": "ADV+NOUN",
    }
    rows = model.task.tree_reader(sentences, read_heads(corpus)).read(0)
    assert expected.items() <= described(families["relations"], rows, 0).items()


def arc_described(model, text, head, modifier, best=None, second=None):
    tokens, corpus = model.task.tokens, parse_corpus(text)
    favourites = np.array([best, second], np.int32).T.copy() if best else EVERY_ARC.favourites
    candidates = EVERY_ARC._replace(favourites=favourites)
    graph, arcs, *_ = PartReader(tokens.encode(corpus), *candidates, tokens.widths[2], 0, True, False).read(0)
    arc = int(np.flatnonzero((graph.heads == head) & (graph.modifiers == modifier))[0])
    return described(tokens.families([], guided=bool(best))["arcs"], arcs, arc)


def test_arcs_show_their_place_in_the_guide(model):
    # sleeps heads men and the stop, men heads the and cat, and cat heads tall.
    text = sentence(
        *(
            f"{token}/_/_/_"
            for token in ["sleeps/VERB", "the/DET", "men/NOUN", "tall/ADJ", "cat/NOUN", "./PUNCT"]
        )
    )
    guide = [0, 3, 1, 5, 3, 1], [-1, -1, 0, 3, 6, -1]
    expected = {
        "guide.link": "grandparent", "guide.crossings": "0", "guide.rival.tag": "NOUN",
        "guide.inner.lemma": "men", "guide.outer.tag": "PUNCT", "guide.head.parent.tag": "<start>",
        "guide.mod.first_child.lemma": "tall", "guide.mod.last_child.lemma": "<end>",
        "guide.mod.before.lemma": "men", "guide.mod.after.tag": "PUNCT",
    }  # fmt: skip
    assert expected.items() <= arc_described(model, text, 1, 5, *guide).items()
    expected = {
        "guide.link": "parent", "guide.rival.tag": "PUNCT", "guide.head.first_child.tag": "DET",
        "guide.head.before.lemma": "sleeps", "guide.inner.tag": "<end>", "likeness": "tag|feats",
    }  # fmt: skip
    assert expected.items() <= arc_described(model, text, 3, 5, *guide).items()
    expected = {"guide.link": "nephew", "guide.crossings": "1", "guide.mod.last_child.lemma": "<end>"}
    assert expected.items() <= arc_described(model, text, 2, 6, *guide).items()


def test_arcs_show_unpaired_marks_and_open_conjunctions(model):
    tokens = [
        "a/NOUN/_",
        ",/PUNCT/_",
        "(/PUNCT/_",
        ",/PUNCT/_",
        "and/CCONJ/S",
        "b/NOUN/_",
        ")/PUNCT/_",
        "c/NOUN/_",
    ]
    text = sentence(*(f"{token}/_/_" for token in tokens))
    expected = {"between.unpaired": "(", "mod.open_conjunction": "S", "head.open_conjunction": "<start>"}
    assert expected.items() <= arc_described(model, text, 1, 6).items()
    expected = {"between.unpaired": "(|)", "head.open_conjunction": "<start>"}
    assert expected.items() <= arc_described(model, text, 8, 1).items()


def test_a_conjunction_does_not_reach_into_the_next_sentence(model):
    corpus = parse_corpus(sentence("and/CCONJ/S/_/_") + PLAIN)
    assert model.task.tokens.encode(corpus).codes[:, -1].tolist() == [BEFORE] * 5


def test_triples_are_sampled_where_a_guess_is_wrong(model):
    task, corpus = model.task, parse_corpus(PLAIN)
    reader = PartReader(task.tokens.encode(corpus), *EVERY_ARC, *task.tokens.widths[:0:-1], True, False)
    family, heads = task.generators["grandparents"].family, read_heads(corpus)
    guess = np.array([3, 3, 0, 3], np.int32)
    ((rows, classes),) = training_rows(reader, family, heads, [heads, guess]).blocks()
    found = [(described(family, rows, row)["head.lemma"], gold) for row, gold in enumerate(classes)]
    assert found == [("cat", 1), ("sleeps", 0)]


def test_each_head_is_explained_against_its_best_rival(model):
    decisions = model.task.decisions(parse_corpus(PLAIN + PLAIN), 1)

    def worth(choice):
        generators = model.task.generators
        return sum(generators[part.family].scorer.score(part.rows)[part.row, 0] for part in choice.parts)

    assert (decisions[0].token, decisions[0].chosen.name) == (4, "cat (2)")
    assert all(worth(decision.chosen) > worth(decision.rival) for decision in decisions)


def test_a_tagger_feeds_the_parser(tmp_path):
    corpus = parse_corpus(TRAIN)
    Model("parse", predicted={"pos": {}}, jackknife=2).fit(corpus).save(tmp_path / "m")
    chained = Model.load(tmp_path / "m")
    assert chained.settings.inputs == ["word", "pos"]
    nothing = Column(np.zeros(corpus.n_tokens, np.int32), ["_"])
    predicted = chained.predict(
        corpus.with_columns(dict.fromkeys(["pos", "lemma", "feats", "head"], nothing))
    )
    assert predicted["pos"].equals(corpus["pos"]).all() and predicted["head"].equals(corpus["head"]).all()


@pytest.mark.slow
def test_ud_portuguese(mirror):
    corpus = read_corpus(mirror("ud_portuguese_bosque") / "pt_bosque-ud-dev.conllu.gz")
    train, dev = corpus.select(range(500)), corpus.select(range(900, 1100))
    details = Model("parse", learner={"epochs": 4}).fit(train).evaluate(dev).details
    assert details["uas"] > 83 and details["las"] > 78


def test_a_manual_labeller_reads_its_own_templates_whatever_the_parsers_generator():
    def labellers_templates(**features):
        labeller = {"features": {"kind": "manual", "singles": False, **features}, "learner": {"epochs": 1}}
        model = Model("parse", features="basic", order=1, learner={"epochs": 1}, labeller=labeller)
        return model.fit(probe_corpora("treebank")[0]).templates["relations"]

    assert [set(own.features) for own in labellers_templates(templates=["head.tag mod.tag"])] == [
        {"head.tag", "mod.tag"}
    ]
    assert max(len(built_in.features) for built_in in labellers_templates()) > 1
