import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import Corpus, EslError, Model
from esl_lab.corpus.formats import from_table, parse_corpus, render_corpus, to_table
from esl_lab.corpus.streams import stream_corpus
from esl_lab.corpus.table import Column
from tests.fixtures.dialects import SENTENCES, dialects, frame

CLEAN = Corpus.from_sentences(SENTENCES)
TWO = [["Rui", "left"], ["We", "met"]]


def words(corpus):
    return corpus.sentences("word" if corpus.is_named else "1")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Sentence #,Word,POS,Tag\n1,Rui,N,B-X\n,left,V,O\n2,We,P,O\n,met,V,O\n",
            [None, "word", "pos", "tag"],
        ),
        ("s,tokens,ner_tags\n1.0,Rui,B-X\n,left,O\n2.0,We,O\n,met,O\n", [None, "word", "ner_tags"]),
        ("id,token,label\na,Rui,B-X\na,left,O\nb,We,O\nb,met,O\n", [None, "word", "label"]),
        (
            "text,token,tag\nRui left,Rui,N\nRui left,left,V\nWe met,We,P\nWe met,met,V\n",
            [None, "word", "tag"],
        ),
        ("Word, Tag\nRui, B-X\nleft , O\n\nWe, O\nmet, O", ["word", "tag"]),
        ("sep=;\nWord;Tag\nRui;N\nleft;V\n\nWe;P\nmet;V\n", ["word", "tag"]),
        ("word tag\nRui N\nleft V\n\nWe P\nmet V\n", ["word", "tag"]),
        ("word\ttag\n# sent_id = 1\nRui\tN\nleft\tV\n\n# sent_id = 2\nWe\tP\nmet\tV\n", ["word", "tag"]),
        ("word,tag\nRui,N\nleft,V\nword,tag\nWe,P\nmet,V\n", ["word", "tag"]),
        ("sent,word,tag\n\n1,Rui,N\n\n1,left,V\n\n2,We,P\n\n2,met,V\n\n", [None, "word", "tag"]),
        ('"sent" "word"\n"1" 1 "Rui"\n"2" 1 "left"\n"3" 2 "We"\n"4" 2 "met"\n', [None, None, "word"]),
        ("Rui|N|B-X\nleft|V|O\n\nWe|P|O\nmet|V|O\n", ["1", "2", "3"]),
        ("Rui,\nleft,\n\nWe,\nmet,\n", ["1", "2"]),
        ("sep=;\nRui;N\nleft;V\n\nWe;P\nmet;V\n", ["1", "2"]),
        ("speaker_id,word\nk,Rui\nk,left\n\nk,We\nk,met\n", [None, "word"]),
        ("s_id,word,lang_id\n1,Rui,pt\n1,left,en\n2,We,en\n2,met,en\n", [None, "word", "lang_id"]),
        ("Word\nRui\nleft\n\nWe\nmet\n", ["word"]),
    ],
)
def test_layouts(text, names):
    corpus = parse_corpus(text, "f.csv")
    assert (words(corpus), corpus.file_columns) == (TWO, names)
    assert parse_corpus(render_corpus(corpus), "f.csv").fingerprint == corpus.fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "word NN\ntag NN\n",
        "Text\tNE\nBonn\tNE\n",
        "word\tword\tNOUN\t_\nlabel\tlabel\tNOUN\t_\n",
        "owl N,sg,nom\nsleeps V,sg,pres\n",
        "owl\tN,sg\nsleeps\tV,sg\n",
        "owl Case=Nom|Num=Sg\nowls Case=Nom|Num=Pl\n",
        "1,000\n2,500\n",
        ", ,\n; :\n",
        '"\tO\nhi\tO\n"\tO\n"so"\tO\n',
        "Word\nRui\n",
        "Rui\tBPER\nElm\tB-LOC\nleft\tO\n",
        "word\tB-ID\nRui\tO\n",
        '""""\tO\n"\tO\n',
    ],
)
def test_plain_columns_are_not_taken_for_a_table(text):
    corpus = parse_corpus(text, "f.txt")
    assert (corpus.format_name, corpus.n_tokens) == ("plain columns", text.count("\n"))


def test_a_list_of_words_keeps_its_commas_whatever_its_name():
    assert words(parse_corpus("Rui\n,\nleft\nus\n", "f.csv")) == [["Rui", ",", "left", "us"]]
    assert words(parse_corpus('Rui\n","\nleft\nus\n', "f.csv")) == [["Rui", ",", "left", "us"]]


def test_quotes_are_words_in_a_file_that_was_joined_by_hand():
    text = 'word,tag\n",O\nhi,O\n",O\n'
    assert words(parse_corpus(text)) == [['"', "hi", '"']]
    assert render_corpus(parse_corpus(text)) == text


def test_a_document_column_ends_sentences_and_keeps_documents_whole_in_a_stream():
    text = "doc,sent,word\n" + "".join(f"d{n // 2},{n % 2},a\nd{n // 2},{n % 2},b\n" for n in range(20))
    assert parse_corpus(text).documents.tolist() == list(range(0, 21, 2))
    assert {len(block) for block in stream_corpus([text], "f", by_document=True, size=1)} <= {2, 4}


def test_a_file_without_answers_gains_a_headed_column():
    corpus = parse_corpus('"Word";"POS"\n"Rui";"N"\n;\n"We";"P"\n')
    tagged = corpus.with_columns({"tag": Column.from_strings(["B-X", "O"])})
    assert render_corpus(tagged) == '"Word";"POS";"tag"\n"Rui";"N";"B-X"\n;;\n"We";"P";"O"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,tag\na,O\n,,O\nb,O\n", "line 3: 3 cells where other rows have 2.*comma must be in quotes"),
        ("word,pos\na,N\n,,\nb,V\n", "line 3: 3 cells"),
        ("word,pos,tag\na,X,O\nb,O\nc,X,O\n", "line 3: 2 cells"),
        ("word,tag\na,O\n,O\n", "line 3: the word is empty"),
        ('"word","tag"\n"a","O"\n"b\nc","O"\n', "line 3: a quoted cell does not end"),
        ('word,tag\na,O\n"b\nc",O\nd,O\ne,O\n', "line 3: a quoted cell"),
        ("sentence,tags\nRui left us,B-X O O\nWe met her today,O O O O\n", "sentence.* on"),
        ("id,tokens,tags\n0,\"['a', 'b']\",\"['O', 'O']\"\n1,['c'],['O']\n", "a whole sentence on each row"),
        ("text,label\nRui left us,good\nWe met her today,bad\n", "a whole sentence on each row"),
    ],
)
def test_faults_name_their_line_and_cause(text, message):
    with pytest.raises(EslError, match=message):
        parse_corpus(text)


cells = st.sampled_from(
    ['"', '""', "a,b", ",", ";", "|", "#", "# a", "NA", "a b", "é", "1", "'", "\\", "word"]
)


@given(
    st.lists(st.lists(st.tuples(cells, st.sampled_from(["O", "B-X"])), min_size=1), min_size=1),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_whatever_pandas_writes_is_read_and_written_back(sentences, delimiter, index):
    text = frame(sentences).to_csv(sep=delimiter, index=index)
    corpus = parse_corpus(text)
    assert corpus.fingerprint == Corpus.from_sentences(sentences).fingerprint
    assert render_corpus(corpus) == text


@given(
    st.lists(st.sampled_from(["word", "tag", "id", "1", "O", "a", ",", ",", "\t", '"', "\n", "\n", " ", "#"]))
)
def test_any_text_gives_a_corpus_or_an_error_that_names_the_file(pieces):
    try:
        corpus = parse_corpus("".join(pieces), "f.csv")
    except EslError as error:
        assert str(error).startswith("f.csv")
    else:
        assert all(len(column.codes) == corpus.n_tokens for column in corpus.columns.values())
        assert render_corpus(corpus).count("\n") >= corpus.n_tokens


@pytest.mark.parametrize("task", ["pos", "chunk"])
def test_an_empty_tag_is_refused_or_else_unlabelled(task):
    corpus = parse_corpus("word,tag\n" + "Rui,B-X\nleft,O\n\nRui,\nleft,O\n\n" * 5)
    with pytest.raises(EslError, match="line 5: the tag is empty"):
        Model(task).fit(corpus)
    model = Model(task, features="basic", unlabelled="_").fit(corpus)
    assert model.predict(corpus, known=True).sentences(model.settings.target) == [["B-X", "O"]] * 10


def frames():
    table = frame()
    lists = table.groupby("sentence_id").agg(list).set_axis(["tokens", "tags"], axis="columns")
    parts = [own.iloc[:, 1:].reset_index(drop=True) for _, own in table.groupby("sentence_id")]
    gap = pd.DataFrame([[None, None]], columns=["Word", "Tag"])
    return {
        "sentence column": table,
        "first row only": table.assign(
            sentence_id=table["sentence_id"].mask(table["sentence_id"].duplicated())
        ),
        "categories": table.astype("category"),
        "lists": lists,
        "exploded": lists.explode(["tokens", "tags"]),
        "joined": pd.concat(parts),
        "joined with keys": pd.concat(parts, keys=["a", "b", "c"]),
        "empty rows": pd.concat([parts[0], gap, parts[1], gap, parts[2]], ignore_index=True),
    }


@pytest.mark.parametrize("kind", frames())
def test_a_pandas_table_is_read_and_comes_back_with_an_added_column(kind):
    table = frames()[kind]
    corpus = from_table(table)
    assert corpus.fingerprint == CLEAN.fingerprint
    answered = to_table(corpus.with_columns({"copy": corpus["word"]}), table)
    pd.testing.assert_frame_equal(answered.drop(columns="copy"), table)
    assert (
        answered["copy"].dropna().tolist()
        == table["tokens" if "tokens" in table else "Word"].dropna().tolist()
    )
    assert from_table(to_table(corpus)).fingerprint == CLEAN.fingerprint


def test_any_corpus_becomes_a_table():
    assert to_table(parse_corpus(dialects()["commas"])).equals(frame().astype(str))
    assert from_table(to_table(CLEAN.renamed(["word", "tag"]))).fingerprint == CLEAN.fingerprint
