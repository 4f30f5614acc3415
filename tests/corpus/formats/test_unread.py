import shutil
import subprocess

import pytest

from esl_lab import EslError, read_corpus
from esl_lab.corpus.formats import parse_corpus
from esl_lab.errors import EslWarning
from esl_lab.files import decode_text


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("#FORMAT=WebAnno TSV 3.3\n\n#Text=Rui\n1-1\t0-3\tRui\t_\t_\t_\t_\t_\t\n", "WebAnno"),
        ("T1\tPER 0 3\tRui\n", "brat"),
        ('<?xml version="1.0"?>\n<s/>\n', "XML"),
        ("( (S (NP (NN Rui)) (VP (VBD left))))\n", "trees"),
        ("Rui/NNP left/VBD ./.\nWe/PRP met/VBD\n", "word/TAG"),
        ("the/at owl/nn sleeps/vbz\nwe/ppss met/vbd her/ppo\n", "word/TAG"),
        ("Rui/NNP\nleft/VBD\n\nWe/PRP\n", "word/TAG"),
        ("Rui_N left_V ._.\nWe_P met_V\n", "word_TAG"),
        ("Rui|N|B-X left|V|O\nWe|P|O met|V|O her|P|O\n", r"word\|POS\|tag"),
        ("Rui left us\tB-X O O\nWe met her\tO O O\n", "a sentence and its tags on one line"),
        ("Rui left us ||| N V P\nWe met ||| P V\n", "a sentence and its tags on one line"),
        ("Rui left us B-X O O\nWe met O O\n", "a sentence and its tags on one line"),
        ("Rui left us\nB-X O O\nWe met\nO O\n", "its tags on the next"),
        ("B-X\tw=Rui\tlen=3\nO\tw=left\tlen=4\n", "label first"),
        ("NN\tw[0]=owl\t__BOS__\nVB\tw[0]=sleeps\n", "label first"),
        ("1 3:1 7:1\n2 4:1 9:0.5\n1 2:1 3:1\n2 5:1 6:1\n", "label first"),
        ("Rui\tB-X\n\tO\nWe\tO\n", "line 2.*word is empty"),
        ("Rui B-X\n  O\nWe O\n", "line 2.*word is empty"),
        ("1\tRui\tB-X\n2\t\tO\n3\tWe\tO\n", "line 2.*word is empty"),
        ("Rui\tN\tB-X\nleft\t\tO\nWe\tP\tO\n", "line 2.*column 2 is empty"),
        ("Rui B-X\nElm B-X B-Y\nWe O\n", "line 2.*two tags on one token"),
    ],
)
def test_a_layout_that_is_not_read_is_named(text, layout):
    with pytest.raises(EslError, match=layout):
        parse_corpus(text)


@pytest.mark.parametrize(
    "text",
    [
        "New_York B_LOC\nPort_Elm B_LOC\nde_facto B_ADV\n",
        "w_a X_1\nw_b X_2\n",
        "owl Case=Nom\nowls Case=Acc\nsleep Mood=Ind\n",
        "owl NN\tB-NP B-NP\nsleeps VB\tB-VP O\n",
        "de repente\tADV\nSão Paulo\tN\n",
        "I O\nO O\n",
    ],
)
def test_plain_columns_are_not_refused(text):
    assert parse_corpus(text).n_tokens == text.count("\n")


@pytest.mark.skipif(not shutil.which("awk"), reason="needs awk")
@pytest.mark.parametrize(
    "text",
    ["a/b/N left/V\nWe/P\n", "a/b_N left_V\nWe_P\n", "a/b|N left|V\nWe|P\n", "a/b/N\nleft/V\n\nWe/P\n"],
)
def test_the_advised_conversion_works(text):
    with pytest.raises(EslError) as refusal:
        parse_corpus(text)
    program = str(refusal.value).partition("awk '")[2].removesuffix("' FILE")
    converted = subprocess.run(
        ["awk", program], input=text, capture_output=True, text=True, check=True
    ).stdout
    assert converted.rstrip() == "a/b\tN\nleft\tV\n\nWe\tP"


def test_a_workbook_is_named(tmp_path):
    (tmp_path / "f.xlsx").write_bytes(b"PK\x03\x04\xff")
    with pytest.raises(EslError, match="Save it as CSV"):
        read_corpus(tmp_path / "f.xlsx")


def test_byte_order_marks_inside_a_file_are_counted_and_located():
    with pytest.warns(EslWarning, match=r"f, line 3: a byte-order mark.*\(2 in all\)"):
        assert decode_text("\ufeffa\n\n1\t\ufeffb\n\ufeffc".encode(), "f") == "a\n\n1\tb\nc"
