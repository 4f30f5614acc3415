"""The features that dependencies and built entities give, against plain loops and worked examples."""

import numpy as np
import pytest

from esl_lab import Corpus
from esl_lab.corpus.mentions import Mentions, read_mentions
from esl_lab.decoders.antecedents import ROOT, subtrees
from esl_lab.tasks.coref.candidates import grade_table
from esl_lab.tasks.coref.pairs import Arcs, pair_features
from esl_lab.tasks.documents.filters import Found
from esl_lab.tasks.documents.language import find_language
from esl_lab.tasks.documents.profiles import Profiles
from esl_lab.tasks.documents.syntax import subjects_above, syntax_table
from esl_lab.tasks.documents.tables import binned
from esl_lab.tasks.documents.text import Text


def test_dependents_tell_the_phrases_of_one_head_apart():
    row = (
        "Ann/PROPN/2/nsubj sat/VERB/0/root in/ADP/6/case her/PRON/6/nmod:poss old/ADJ/6/amod "
        "house/NOUN/2/obl ,/PUNCT/8/punct Greyfield/PROPN/6/appos"
    )
    columns = ("word", "pos", "head", "deprel")
    corpus = Corpus.from_sentences([[token.split("/") for token in row.split()]], columns)
    text = Text(corpus, columns, find_language("en", corpus["word"]))
    mentions = Profiles(text, Mentions.of(np.array([0, 3, 3, 3]), np.array([1, 8, 6, 4])))
    table, none = {name: column.strings() for name, column in syntax_table(mentions).items()}, "<none>"
    assert table["dependent_before"] == [none, "case", "case", none]
    assert table["modifier"] == [none, "amod", "amod", none]
    assert table["last_dependent"] == [none, "appos", none, none]
    assert table["dependent_after"] == [none, none, "appos", none]
    assert table["preposition"] == [none, "in", "in", none]
    assert table["governor_tag"] == ["VERB", "VERB", "VERB", "NOUN"]
    assert subjects_above(mentions).tolist() == [-1, 0, 0, 0]


def test_a_mention_stands_against_those_with_its_head():
    given = Found.given(Mentions.of(np.array([0, 0, 4]), np.array([3, 2, 5])))
    found = Found(given.spans, np.array([-2.0, -1.0, 0.0]), given.grades, given.is_certain)
    assert grade_table(found, np.array([1, 1, 4]))["standing"].strings() == ["beaten", "best", "alone"]


@pytest.fixture
def arcs(stories):
    corpus = stories(n_documents=2).corpus("named")
    text = Text(corpus, ["word"], find_language("en", corpus["word"]))
    return Arcs.of(Profiles(text, read_mentions(corpus, "coref")), True, 4, 2, 2)


def test_an_arc_sees_the_whole_entity_that_was_built_before_its_mention(arcs):
    random, n_mentions = np.random.default_rng(0), len(arcs.keys)
    options = np.split(arcs.antecedents, arcs.offsets[1:-1])
    parents = np.array([random.choice([ROOT, *others]) for others in options])
    graph, entities = arcs.graph(np.zeros((n_mentions, 0), np.int32)), subtrees(parents)
    graph.inherit(parents, 0, n_mentions)
    sizes, distances = [], []
    for mention, others in enumerate(options):
        for other in others:
            members = np.flatnonzero(entities[:mention] == entities[other])
            sizes.append(len(members))
            distances.append(mention - members[-1])
    names = [feature.name for feature in pair_features(True)]
    values = dict(zip(names, graph.arc_rows(0, n_mentions).values.T, strict=True))
    assert values["entity.size"].tolist() == binned(np.array(sizes)).codes.tolist()
    assert values["entity.mentions_apart"].tolist() == binned(np.array(distances)).codes.tolist()


def test_the_closest_antecedent_is_the_last_right_one(arcs):
    is_right = np.random.default_rng(0).random(len(arcs.antecedents)) < 0.3
    options = np.split(np.where(is_right, arcs.antecedents, ROOT), arcs.offsets[1:-1])
    assert arcs.closest(is_right).tolist() == [max(others, default=ROOT) for others in options]
