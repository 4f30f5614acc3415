import re

import pytest

from esl_lab import EslError, Model, evaluate
from esl_lab.corpus.corefud import write_entities
from esl_lab.corpus.formats import as_corefud, parse_corpus, render_corpus
from esl_lab.corpus.mentions import read_mentions
from esl_lab.corpus.streams import stream_corpus
from esl_lab.errors import EslWarning

DOCUMENT = """\
# newdoc id = d
# global.Entity = GRP-etype-infstat
# sent_id = 1
1\tMira\tMira\tPROPN\t_\t_\t2\tnsubj\t_\tEntity=(7-person-new)
2\tfed\tfeed\tVERB\t_\t_\t0\troot\t_\t_
3\tthe\tthe\tDET\t_\t_\t4\tdet\t_\tEntity=(9-animal-new
4\tgoat\tgoat\tNOUN\t_\t_\t2\tobj\t_\tBridge=7<9|Entity=9)|SpaceAfter=No

# sent_id = 2
0.1\t_\t_\tPRON\t_\t_\t_\t_\t2:nsubj\tEntity=(7-person-giv)|SplitAnte=7<9
1\tIt\tit\tPRON\t_\t_\t2\tnsubj\t_\tEntity=(9-animal-giv)
2\tate\teat\tVERB\t_\t_\t0\troot\t_\t_

"""


def rewritten(corpus):
    misc = write_entities(read_mentions(corpus, "misc"), corpus)
    return render_corpus(as_corefud(corpus.with_columns({"misc": misc})))


def test_entities_are_written_with_their_header_and_heads_and_nothing_stale():
    text = rewritten(parse_corpus(DOCUMENT))
    assert text.startswith("# newdoc id = d\n# global.Entity = eid-etype-head-other\n# sent_id = 1\n")
    assert re.findall(r"\t(\S+)$", text, re.MULTILINE) == [
        *("Entity=(d1.e1--1)", "_", "Entity=(d1.e2--2", "Entity=d1.e2)|SpaceAfter=No"),
        *("_", "Entity=(d1.e2--1)", "_"),
    ]
    unmarked = rewritten(parse_corpus(DOCUMENT.split("\n", 2)[2]))
    assert unmarked == text.removeprefix("# newdoc id = d\n")


def test_ids_are_unique_in_a_file_even_if_it_is_streamed():
    text = rewritten(parse_corpus(DOCUMENT * 5))
    assert len(set(re.findall(r"d\d+\.e\d+", text))) == 10
    assert "".join(map(rewritten, stream_corpus([DOCUMENT * 5], "f", by_document=True, size=1))) == text


def test_a_models_output_has_the_header():
    corpus = parse_corpus(DOCUMENT * 5)
    text = render_corpus(Model("coref", features="basic").fit(corpus).predict(corpus))
    assert text.count("eid-etype-head-other") == 5 and "Bridge" not in text and "GRP" not in text
    assert "(d5.e1--" in text


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (DOCUMENT * 2, r"f, line 10: a mention that has only empty nodes is dropped.*\(2 in all\)"),
        (
            "#begin document (d)\nTova (3)|(4)\nshe (3)\n\n#end document\n",
            r"f, line 2: a repeated.*\(1 in all",
        ),
        (
            DOCUMENT.replace("(7-person-new)", "(9[1/2])").replace("(9-animal-giv)", "(9[2/2])"),
            "f, line 11: a later part of a discontinuous mention",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*only empty nodes")
def test_a_mention_that_is_dropped_is_counted_and_located(text, note):
    corpus = parse_corpus(text, "f")
    with pytest.warns(EslWarning, match=note):
        assert re.search(note, repr(evaluate("coref", corpus, corpus)))


def test_a_header_that_puts_the_type_first_is_refused():
    with pytest.raises(EslError, match="id must come first"):
        read_mentions(parse_corpus(DOCUMENT.replace("GRP-etype", "entity-GRP")), "misc")
