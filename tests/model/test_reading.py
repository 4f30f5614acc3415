"""What a fitted model makes of corpora whose columns may not be those of its training data."""

import re

import pandas as pd
import pytest

from esl_lab import EslError, Model, evaluate
from esl_lab.corpus.catalogue import MissingCorpus, find_entry
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.lab import analysis
from esl_lab.lab.analysis.examples import synthetic_trees
from esl_lab.lab.pyfunc import LoggedModel
from esl_lab.streaming import predict_stream


@pytest.mark.parametrize(
    "line",
    [
        "{pos} {word}",
        "{token} {word} {pos}",
        "{row} {word} {pos}",
        "{word} {stem}x {pos}",
        "{chunk} {word} {pos}",
        "{sentence} {word} {pos} {chunk}",
    ],
)
def test_other_layouts_are_refused_with_the_option_that_mends_them(chunker, laid_out, line):
    given = parse_corpus(laid_out(line))
    with pytest.raises(EslError) as refusal:
        chunker.predict(given)
    mended = chunker.reading(columns=re.search(r"model.reading\(columns='(.*?)'\)", str(refusal.value))[1])
    assert mended.tag(given) == chunker.tag(parse_corpus(laid_out("{word} {pos}")))
    assert len(mended.predict(given).columns) == len(given.columns) + ("{chunk}" not in line)


@pytest.mark.parametrize(
    "line", ["{word} {chunk}", "{word} {coarse}", "{word} _", "{word} NN", "{word} {word}"]
)
def test_a_column_that_is_not_the_tags_is_named(chunker, laid_out, line, tmp_path):
    chunker.save(tmp_path / "model")
    model, given = Model.load(tmp_path / "model"), parse_corpus(laid_out(line))
    for use in (model.predict, model.confidences, lambda corpus: model.n_best(corpus, 2)):
        with pytest.raises(EslError, match="column 2, which it reads as 'pos'"):
            use(given)
    assert len(model.reading(allow="misfit").tag(given)) == len(given)


def test_a_column_in_the_answers_place_is_replaced_only_if_it_holds_answers(laid_out):
    tagger = Model("pos", features="basic").fit(parse_corpus(laid_out("{word} {pos}")))
    clean = render_corpus(tagger.predict(parse_corpus(laid_out("{word}")))).replace("\t", " ")
    for line in ("{word} {pos}", "{word} _"):
        assert render_corpus(tagger.predict(parse_corpus(laid_out(line)))) == clean
    given = parse_corpus(laid_out("{word} {stem}"))
    kept = [column.strings() for column in tagger.predict(given).columns.values()]
    assert kept == [given["1"].strings(), given["2"].strings(), parse_corpus(clean)["2"].strings()]
    for line in ("{pos} {word}", "{token} {word}"):
        with pytest.raises(EslError, match="column 1, which it reads as 'word'"):
            tagger.predict(parse_corpus(laid_out(line)))
    with pytest.raises(EslError, match="which it scores as 'pos'"):
        tagger.score(parse_corpus(laid_out("{word} {coarse}")))


def test_spans_of_another_kind_are_kept(chunker, laid_out):
    given = parse_corpus(re.sub(r"([BI])-\w+", r"\1-PER", laid_out("{word} {pos} {chunk}")))
    assert [column.strings() for column in chunker.predict(given).columns.values()][2] == given["3"].strings()


def test_a_parser_refuses_a_treebank_that_is_tagged_only_in_part():
    parser = Model("parse", features="basic", order=1, learner={"epochs": 1}).fit(synthetic_trees(60))
    first, rest = render_corpus(synthetic_trees(20, 1)).split("\n\n", 1)
    untagged = re.sub(r"(?m)^((?:[^\t\n]+\t){3})[^\t]+", r"\1_", rest)
    with pytest.raises(EslError, match=r"column 4, which it reads as 'pos', is blank.*predicted\.pos"):
        parser.predict(parse_corpus(f"{first}\n\n{untagged}"))


def test_new_words_a_few_new_tags_and_short_inputs_pass(chunker, laid_out):
    foreign = laid_out("{word}ão {pos}").replace(" JJ\n", " JJR\n")
    assert len(chunker.tag(parse_corpus(foreign))) == 60
    for sentence in ([("-", ":")], [("1", "CD"), ("2", "CD"), ("3", "CD")], [("a", "NN")] * 1200):
        assert len(chunker.tag([sentence])[0]) == len(sentence)


def test_a_model_of_a_tiny_corpus_takes_tags_that_it_never_saw(laid_out):
    tiny = Model("chunk").fit(parse_corpus("the DT B-NP\nran VBD B-VP\n\n" * 50))
    assert len(tiny.tag(parse_corpus(laid_out("{word} {pos}")))) == 60


@pytest.mark.parametrize("name", ["conll2001", "ud_english_ewt", "corref-pt", "mmc-zh", "quotrees", "sample"])
def test_catalogued_corpora_pass_whole_and_by_the_sentence(name):
    entry = find_entry(name)
    try:
        train, *held_out = entry.splits().parts().values()
    except MissingCorpus:
        pytest.skip(f"needs {name} in ESL_DATA_MIRROR")
    intake = Model(entry.tasks[0], **entry.settings.get(entry.tasks[0], {})).take_in(train, *held_out)
    assert intake.warnings() == []
    for sentence in range(100):
        assert len(intake.reader.read(held_out[0].select([sentence]))) == 1


def test_every_block_of_a_stream_is_read_as_the_first_was(laid_out):
    tagger = Model("pos", features="basic").fit(parse_corpus(laid_out("{word} {pos}")))
    chunks = [laid_out("{word} {stem}", 1500)] * 4
    # The last block's second column would pass for answers by itself.
    chunks.append("filler x\n" * 60_000 + "\nthe DT\n")
    lines = "".join(predict_stream(tagger, chunks, jobs=1)).split("\n")
    assert {len(line.split()) for line in lines} == {0, 3}


def test_lists_and_tables_are_taken_wherever_a_corpus_is(chunker, laid_out):
    corpus = parse_corpus(laid_out("{word} {pos} {chunk}", 5))
    rows = [list(zip(*own, strict=True)) for own in zip(*map(corpus.sentences, "123"), strict=True)]
    cells = [(number, *row) for number, sentence in enumerate(rows) for row in sentence]
    table = pd.DataFrame(cells, columns=["sentence", "Word", "POS", "Tag"], index=range(9, 9 + len(cells)))
    tags = chunker.tag(corpus)
    for given in (rows, table):
        assert chunker.tag(given) == tags
        assert chunker.n_best(given, 2) == chunker.n_best(corpus, 2)
        assert chunker.confidences(given).tolist() == chunker.confidences(corpus).tolist()
        assert chunker.evaluate(given, chunker.predict(given)).score == chunker.score(corpus)
        assert (
            evaluate("chunk", given, tags).score
            == chunker.evaluate(given, tags).score
            == chunker.score(corpus)
        )
        assert repr(analysis.explain(chunker, given, 1)) == repr(analysis.explain(chunker, corpus, 1))
        assert analysis.worst_sentences(chunker, given).equals(analysis.worst_sentences(chunker, corpus))
        assert analysis.confusions(chunker, given).equals(analysis.confusions(chunker, corpus))
        assert Model("chunk").fit(given).tag(corpus) == Model("chunk").fit(corpus).tag(corpus)
    flat = [tag for sentence in tags for tag in sentence]
    assert chunker.predict(table).equals(table.assign(Tag=flat))
    assert LoggedModel(chunker).predict(table).equals(pd.DataFrame({"chunk": flat}, table.index))


@pytest.mark.parametrize("given", ["train.txt", 3, [3], [[3]], ["a sentence"]])
def test_anything_else_gets_a_message(chunker, given):
    with pytest.raises(EslError):
        chunker.predict(given)
