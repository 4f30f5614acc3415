import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import Corpus, EslError
from esl_lab.corpus.brackets import names_closers, read_brackets, write_brackets
from esl_lab.corpus.formats import parse_corpus


def spans_of(*tags):
    spans = read_brackets(Corpus.from_sentences([tags]), "1")
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.strings(), strict=True))


def test_brackets_are_read_outermost_first():
    assert spans_of("(S(NP*NP)", "*", "(S*", "*S)S)") == [(0, 4, "S"), (0, 1, "NP"), (2, 4, "S")]
    assert spans_of("*", "*") == []


def test_closing_brackets_may_leave_out_their_type():
    assert spans_of("(ORG(PER)", "*)", "(A0*)") == [(0, 2, "ORG"), (0, 1, "PER"), (2, 3, "A0")]


def flattened(tree, named):
    if tree is None:
        return ["*"]
    kind, children = tree
    tags = [tag for child in children for tag in flattened(child, named)]
    tags[0] = f"({kind}{tags[0]}"
    tags[-1] += f"{kind})" if named else ")"
    return tags


trees = st.recursive(
    st.none(),
    lambda inner: st.tuples(st.sampled_from(["S", "NP", "a/b"]), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


@settings(max_examples=60)
@given(st.lists(trees, min_size=1, max_size=3), st.booleans())
def test_round_trip(sentences, named):
    corpus = Corpus.from_sentences([flattened(tree, named) for tree in sentences])
    written = write_brackets(read_brackets(corpus, "1"), corpus.n_tokens, names_closers(corpus["1"]))
    assert written.strings() == corpus["1"].strings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a (S*S)\nb (S*\nc (S*S)\n\nd *S)\n", "line 2: a bracket opens that its sentence never closes"),
        ("a (S*S)\nb *S)\n", "line 2: a bracket closes that was never opened"),
        ("a (S*\nb (NP*\nc *S)\nd *NP)\n", r"line 3: 'S\)' closes '\(NP'"),
        ("a B-NP\nb I-NP\n", "line 1: 'B-NP' is not a bracket tag.*chunk task"),
        ("a (S*\nb **\nc *S)\n", r"line 2: '\*\*' is not a bracket tag"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(EslError, match=f"mine.txt, {message}"):
        read_brackets(parse_corpus(text, "mine.txt"), "2")
