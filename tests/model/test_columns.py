"""Which columns training reads and predicts, and which data it refuses."""

import pytest

from esl_lab import Corpus, EslError, Model, evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.errors import EslWarning


def choice_for(text, task="chunk", **settings):
    return Model(task, **settings).take_in(parse_corpus(text)).choice


def values_read(choice):
    return [choice.corpus[name].strings() for name in (*choice.settings.inputs, choice.settings.target)]


@pytest.mark.parametrize(
    "line",
    [
        "{sentence} {word} {pos} {chunk}",
        "{row} {word} {pos} {chunk}",
        "doc1 s{sentence} {token} {word} {pos} {chunk}",
        "{sentence}-{token} {word} {pos} {chunk}",
        "t{token} {word} {pos} {chunk}",
        "{word} {start} {start}5 {pos} {chunk}",
        "{word} {pos} {start}-{start}5 {chunk}",
        "{word} {pos} {chunk} {start}",
        "{word} {pos} {chunk} {chunk}",
        "{word} {pos} c{code} {chunk}",
        "{word} {pos} _ {chunk}",
    ],
)
def test_ids_offsets_and_disguised_answers_are_not_read(laid_out, line):
    choice = choice_for(laid_out(line))
    assert choice.settings.inputs == ["word", "pos"]
    assert values_read(choice) == values_read(choice_for(laid_out("{word} {pos} {chunk}")))
    assert choice_for(laid_out(line), **choice.settings.model_dump()).settings == choice.settings


@pytest.mark.parametrize("name", ["annotator_column.tsv", "offset_columns.tsv"])
def test_even_a_tiny_file_is_read_by_its_words_alone(inputs, name):
    with pytest.warns(EslWarning, match="left out"):
        model = Model("chunk").fit(read_corpus(inputs / name))
    assert model.settings.inputs == ["word"]
    assert model.tag([["Rui", "left", "Port", "Elm", "."]]) == [["B-PER", "O", "B-LOC", "I-LOC", "O"]]


def test_a_last_column_without_spans_points_to_the_one_with_them(laid_out):
    with pytest.raises(EslError, match="target=3"):
        choice_for(laid_out("{token} {word} {chunk} O"))


def test_universal_ner_is_read_without_its_annotators(mirror):
    corpus = read_corpus(mirror("uner_portuguese") / "pt_bosque-ud-dev.iob2.gz")
    choice = Model("chunk").take_in(corpus).choice
    assert (choice.settings.inputs, choice.settings.columns.index(choice.settings.target)) == (["word"], 2)


def test_naming_a_leak_reads_it_with_a_warning(laid_out):
    choice = choice_for(laid_out("{word} {pos} {chunk} {chunk}"), inputs="1,2,3")
    assert choice.settings.inputs == ["word", "pos", "col3"]
    assert "always gives the answer away" in choice.warnings()[0]


def test_words_lemmas_and_tags_that_settle_the_answers_are_no_leak():
    text = "Cats NN cat B-NP\nruns VBZ run B-VP\n. . . O\n\n" * 200
    assert choice_for(text).settings.inputs == ["word", "pos", "col3"]


def test_ids_alone_are_not_taken_for_words(laid_out):
    with pytest.raises(EslError, match="column 1 holds ids"):
        choice_for(laid_out("{row} {chunk}"))
    assert choice_for(laid_out("{row} {chunk}"), inputs=1).settings.inputs == ["word"]


def test_text_without_sentence_breaks_is_refused_unless_allowed(laid_out):
    text = laid_out("{word} {pos} {chunk}")
    for faulty in (text.replace("\n\n", "\n"), text.replace("\n", "\n\n")):
        with pytest.raises(EslError, match=r"sentence break.*allow='unsplit'"):
            choice_for(faulty)
        assert choice_for(faulty, allow="unsplit").settings.target == "chunk"
    assert choice_for(text + "the DT B-NP\n" * 600).settings.target == "chunk"


def test_development_data_that_is_training_data_is_noted(laid_out):
    train, other = (parse_corpus(laid_out("{word} {pos} {chunk}", seed=seed)) for seed in (0, 1))
    assert "100% of the sentences" in Model("chunk").take_in(train, train).warnings()[0]
    assert Model("chunk").take_in(train, other).warnings() == []
    assert Model("chunk", allow="overlap").take_in(train, train).warnings() == []


@pytest.mark.parametrize("settings", [{"target": 1}, {"columns": "chunk,word"}])
def test_tags_may_stand_first(inputs, settings):
    gold, predicted = (read_corpus(inputs / name) for name in ("tag_first.txt", "tag_first.pred.txt"))
    assert round(evaluate("chunk", gold, predicted, **settings).score, 2) == 88.89
    model = Model("chunk", **settings).fit(gold)
    assert model.settings.columns == ["chunk", "word"]
    assert evaluate("chunk", gold, model.predict(gold.sentences("2")), **settings).score == 100
    with pytest.raises(EslError, match=r"column 1.*target=1"):
        evaluate("chunk", gold, predicted)


@pytest.mark.parametrize("settings", [{}, {"target": 3}, {"target": "Tag"}, {"columns": "s,word,ner"}])
def test_a_table_keeps_its_header_whatever_its_columns_are_called(inputs, settings):
    sheet = read_corpus(inputs / "sheet.csv")
    model = Model("chunk", **settings).fit(sheet)
    assert render_corpus(model.predict(sheet)).strip() == (inputs / "sheet.csv").read_text().strip()
    assert model.score(parse_corpus("Rui B-PER\nleft O\nPort B-LOC\nElm I-LOC\n. O\n")) == 100


def test_a_header_names_its_column_in_any_language():
    choice = choice_for("Satz;Wort;Etikett\n1;a;B-X\n1;b;O\n1;c;O\n", inputs="Wort", target="Etikett")
    assert values_read(choice) == [["a", "b", "c"], ["B-X", "O", "O"]]


def test_a_treebanks_columns_can_be_renamed(inputs):
    treebank = read_corpus(inputs / "names_in_misc.conllu")
    model = Model("pos", columns="id,word,lemma,xpos,pos,feats,head,deprel,deps,misc").fit(treebank)
    assert model.tag([["The", "owl", "sleeps"]]) == [["DT", "NN", "VBZ"]]
    assert render_corpus(model.predict(treebank)) == render_corpus(treebank)


@pytest.mark.parametrize("target", ["misc:name", "MISC.name", "name"])
@pytest.mark.parametrize("outside", ["name=O", "_", "SpaceAfter=No"])
def test_a_key_of_misc_can_be_the_target(inputs, target, outside):
    text = (inputs / "names_in_misc.conllu").read_text().replace("name=O", outside)
    gold, blank = parse_corpus(text), parse_corpus(text.replace("name=B-PER", "_").replace("name=O", "_"))
    model = Model("chunk", target=target).fit(gold)
    assert render_corpus(model.predict(blank)) == render_corpus(gold)
    assert [evaluate("chunk", gold, side, target=target).score for side in (gold, blank)] == [100, 0]


def test_a_key_can_be_an_input_but_not_the_column_that_holds_the_target(inputs):
    treebank = read_corpus(inputs / "names_in_misc.conllu")
    model = Model("pos", inputs="word,misc:name").fit(treebank)
    assert render_corpus(model.predict(treebank)) == render_corpus(treebank)
    assert ("misc:name", 0) in model.task.window
    with pytest.raises(EslError, match="'misc' is what the model predicts"):
        Model("chunk", inputs="word,misc", target="misc:name").fit(treebank)


def test_features_are_scored_as_the_ud_scorer_does():
    def treebank(*feats):
        return parse_corpus(
            "".join(f"{n}\tw\t_\t_\t_\t{own}\t0\troot\t_\t_\n" for n, own in enumerate(feats, 1))
        )

    gold = treebank("Case=Nom|Number=Sing", "Typo=Yes", "Number=Sing", "_")
    found = evaluate("pos", gold, treebank("Number=Sing|Case=Nom", "_", "Number=Plur", "_"), target="feats")
    assert (found.score, found.details["exact_accuracy"]) == (75, 25)
    assert evaluate("pos", treebank("M|S", "F|S"), treebank("M|S", "M|S"), target="feats").score == 50


def test_a_copied_gold_column_is_not_scored_in_the_place_of_an_added_one():
    gold = Corpus.from_sentences([[("a", "B-X"), ("b", "B-Y")]])
    predicted = [[("a", "B-X", "B-X"), ("b", "B-Y", "B-X")]]
    assert (
        evaluate("chunk", gold, predicted, target=2).score == evaluate("chunk", gold, predicted).score == 50
    )
