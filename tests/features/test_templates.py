import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab.errors import EslError
from esl_lab.features.templates import parse_templates


def features(text, columns=("word", "pos", "chunk")):
    return [" ".join(template.features) for template in parse_templates(text, "t.txt", columns)]


def test_the_manual_format():
    written = parse_templates("# a comment\n word[ -1 ]  pos[+1] # more\n\n[arcs]\nbias\na b?", "t.txt")
    assert [(t.family, t.features, t.place) for t in written] == [
        (None, ("word[-1]", "pos[1]"), "t.txt, line 2"),
        ("arcs", (), "t.txt, line 5"),
        ("arcs", ("a",), "t.txt, line 6"),
        ("arcs", ("a", "b"), "t.txt, line 6"),
    ]


def test_crfpp_files():
    text = "# Unigram\nU00:%x[-2,0]\nU05:%x[-1,0]/%x[0, 1]\nU%x[1,1]\nU99:\n\n# Bigram\nB\n"
    assert features(text) == ["word[-2]", "word[-1] pos[0]", "pos[1]", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U00:%x[0,0]\nB01:%x[0,0]", "line 2: tag pairs cannot depend"),
        ("U00:%x[0,7]", "line 1: the corpus has only the columns 0 to 2"),
        ("U00:%x[0]", "line 1: a macro is not of the form"),
        ("# nothing", "holds no templates"),
        ("a? " * 40, "more than 20,000 templates"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(EslError, match=message):
        features(text)


@given(st.text("UB%x[],:-?# \n01aw", max_size=40))
def test_any_text_gives_templates_or_a_located_error(text):
    try:
        assert parse_templates(text, "t.txt", ["word"])
    except EslError as error:
        assert str(error).startswith("t.txt")
