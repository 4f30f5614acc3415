"""Any slip in a file of any format gives a score or an error that names the file."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import EslError, evaluate
from esl_lab.corpus.formats import parse_corpus, render_corpus
from tests.corpus.test_document_files import GLOBO, QUOTREES
from tests.corpus.test_formats import CONLLU

CONLL2012 = """#begin document (d); part 000
d 0 0 Ann NNP (TOP(S(NP*) - - - Bo (PERSON) (1)
d 0 1 saw VBD (VP* see - - Bo * -
d 0 2 her PRP$ (NP* - - - Bo * (2|(1)
d 0 3 cat NN *)))) - - - Bo * 2)

#end document
"""
SAMPLES = {
    "chunks": ("chunk", "-DOCSTART- -X- O\n\na DT B-NP\ncat NN I-NP\n\nran VB B-VP\n"),
    "clauses": ("clause", "he PRP (S*\nsaid VBD *\ngo VB (S*S)S)\n\nno DT *\n"),
    "tags": ("pos", CONLLU),
    "trees": ("parse", CONLLU),
    "conll2012": ("coref", CONLL2012),
    "entities": (
        "coref",
        CONLLU.replace("root\t_\t_", "root\t_\tEntity=(e1(e2)", 1).replace("SpaceAfter=No", "Entity=e1)"),
    ),
    "quotrees": ("quote", QUOTREES),
    "globoquotes": ("quote", GLOBO),
}
SLIPS = ["", "\n", "\n\n", "\t", " ", "(", ")", "|", "*", "-", "_", "#", "0", "1", "-1", "9" * 30, "٣", "x"]


@pytest.mark.parametrize("sample", SAMPLES)
@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 9999), st.sampled_from(SLIPS)), max_size=3))
def test_slips(sample, slips):
    task, text = SAMPLES[sample]
    pieces = re.findall(r"\w+|.|\n", text)
    for position, slip in slips:
        pieces[position % len(pieces)] = slip
    try:
        corpus = parse_corpus("".join(pieces), "f.txt")
        render_corpus(corpus)
        assert 0 <= evaluate(task, corpus, corpus).score <= 100 + 1e-9
    except EslError as error:
        assert slips and "f.txt" in str(error)
