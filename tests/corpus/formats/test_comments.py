import warnings

import pytest

from esl_lab import EslError
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.errors import EslWarning

OWLS, RUI = "Owls owl NOUN\nsleep sleep VERB\n\n", "Rui Rui PROPN\n# # SYM\n\n"


@pytest.mark.parametrize(
    "comment",
    [
        "# id {}",
        "# sent_id = {}",
        "#id={}",
        "# {}",
        "#{}",
        "# page {}",
        "## part {} of it",
        "# text = I saw NOUN\n# n{}",
    ],
)
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_comments_above_sentences_are_kept_and_written_back(comment, separator):
    sentences = [own.replace(" ", separator) for own in (OWLS, RUI, OWLS)]
    text = "".join(f"{comment.format(number)}\n{own}" for number, own in enumerate(sentences))
    corpus = parse_corpus(text)
    assert corpus.fingerprint == parse_corpus("".join(sentences)).fingerprint
    assert render_corpus(corpus) == text


@pytest.mark.parametrize("first", ["# # SYM", "# # HASH", "#tag #tag X", "# hash NOUN", "#a=b x NOUN"])
@pytest.mark.parametrize("comment", ["", "# sent_id = 1\n"])
def test_a_hash_and_a_hashtag_stay_words(first, comment):
    with warnings.catch_warnings(action="error"):
        corpus = parse_corpus(f"{comment}{first}\n{OWLS}{comment}{RUI}")
    assert corpus.sentences("1") == [[first.split()[0], "Owls", "sleep"], ["Rui", "#"]]


def test_above_numbered_tokens_any_hash_is_a_comment():
    text = "#\tdiary\t[2020]\n1\tRui\tB-X\n2\tleft\tO\n\n"
    assert (parse_corpus(text).n_tokens, render_corpus(parse_corpus(text))) == (2, text)


def test_comments_above_words_alone_and_documents():
    corpus = parse_corpus("# newdoc id = a\n#\n#tag\nRui\n\n# id 2\nWe\n\n# newdoc id = b\nGo\n")
    assert corpus.sentences("1") == [["#", "#tag", "Rui"], ["We"], ["Go"]]
    assert corpus.documents.tolist() == [0, 2, 3]


def test_a_line_that_could_be_either_is_named():
    with pytest.warns(EslWarning, match="line 4: '# my notes' is read as a token, but may be a comment"):
        parse_corpus(f"{OWLS}# my notes\n{RUI}")
    with pytest.raises(EslError, match=r"line 4: 2 columns.*If it is a comment"):
        parse_corpus(f"{OWLS}#tag NOUN\n{RUI}")
