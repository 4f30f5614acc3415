import pytest

from esl_lab import EslError, Model
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.streams import stream_corpus
from esl_lab.corpus.trees import read_heads, without_other_trees
from tests.corpus.test_formats import CONLLU


def tabbed(text):
    return "".join(
        line if line.startswith("#") else line.replace(" ", "\t") for line in text.splitlines(True)
    )


PLUS = tabbed("""\
# global.columns = ID FORM UPOS HEAD PARSEME:MWE
1-2 Owl's _ _ *
1 Owl NOUN 2 *
2 's AUX 0 *

""")
CONLL2009 = tabbed("""\
1 Owls owl owl NNS NNS _ _ 2 2 SBJ SBJ _ _ A0
2 sleep sleep sleep VBP VBP _ _ 0 0 ROOT ROOT Y sleep.01 _

1 Hi hi hi UH UH _ _ 0 0 ROOT ROOT _ _

""")
PREDICATES = tabbed("""\
1 Owls owl NOUN NNS _ 2 nsubj _ _ A0
2 sleep sleep VERB VBP _ 0 root Y sleep.01 _

1 Hi hi INTJ UH _ 0 root _ _

""")


def test_global_columns_names_the_columns_and_grows_with_them():
    corpus = parse_corpus(PLUS)
    assert list(corpus.columns) == ["id", "word", "pos", "head", "parseme_mwe"]
    assert (read_heads(corpus).tolist(), render_corpus(corpus)) == ([2, 0], PLUS)
    header, multiword, *_ = render_corpus(corpus.with_columns({"chunk": corpus["pos"]})).split("\n")
    assert header.endswith("PARSEME:MWE CHUNK") and multiword.endswith("*\t_")


@pytest.mark.parametrize(
    "text", [CONLL2009, CONLL2009.replace("\t", " "), PREDICATES, PREDICATES.replace("Y", "_")]
)
def test_predicate_columns_may_vary_by_sentence(text):
    corpus = parse_corpus(text)
    assert "CoNLL-2009" in corpus.format_name and corpus.file_columns[-1] is None
    assert (read_heads(corpus).tolist(), corpus["lemma"].strings()) == ([2, 0, 0], ["owl", "sleep", "hi"])
    assert render_corpus(corpus) == text
    assert "".join(map(render_corpus, stream_corpus([text * 3], "f", size=1))) == text * 3


def test_conll2009_without_heads_is_not_conllu():
    corpus = parse_corpus(tabbed("1 Owls _ owl _ NNS _ _ _ _ _ _ Y\n"))
    assert (corpus.format_name, corpus["ppos"].strings()) == ("CoNLL-2009", ["NNS"])


def test_further_columns_of_one_width_keep_their_numbers():
    corpus = parse_corpus(tabbed("1 Owls owl NOUN NNS _ _ _ _ _ B-X a b c\n"))
    assert list(corpus.columns)[-5:] == ["misc", "col11", "col12", "col13", "col14"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLUS.replace("MWE", "MWE NER"), "line 3: 5 columns where # global.columns names 6"),
        (PLUS + PLUS.replace("UPOS", "XPOS"), "line 6: # global.columns differs"),
        (PLUS.replace("FORM", "THING"), "names no FORM column"),
        (CONLL2009.replace("\tA0", ""), "line 1: 14 columns where other lines have 15"),
    ],
)
def test_faults_name_their_line_and_cause(text, message):
    with pytest.raises(EslError, match=message):
        parse_corpus(text)


def test_a_parsers_output_holds_no_enhanced_graph():
    gold = CONLLU.replace("root\t_", "root\t0:root")
    assert render_corpus(without_other_trees(parse_corpus(gold))) == CONLLU.replace("1:conj", "_")
    model = Model("parse", features="basic", order=1).fit(parse_corpus(gold * 5))
    assert model.predict(parse_corpus(gold))["deps"].values == ["_"]
    projective = parse_corpus(tabbed("1 Hi hi in in _ 0 UTT 0 UTT\n"))
    assert render_corpus(without_other_trees(projective)) == tabbed("1 Hi hi in in _ 0 UTT _ _\n\n")
