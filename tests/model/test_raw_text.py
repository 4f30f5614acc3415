import io
import json
import random
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from esl_lab import EslError, Model, evaluate, read_corpus
from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.streams import BLOCK_CHARACTERS
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.streaming import predict_stream

needs_spacy = pytest.mark.skipif(not find_spec("spacy"), reason="needs the extra spacy")
QUICK = {"features": "basic", "learner": {"epochs": 4}}
PEOPLE, PLACES = ["Marta", "Rui Lopes", "José"], ["Brenholm", "Elm Bay"]


def export(n_records, seed):
    """What doccano would write."""
    rng, lines = random.Random(seed), []
    for number in range(n_records):
        person, place = rng.choice(PEOPLE), rng.choice(PLACES)
        opening = rng.choice(["", "😀 ", f"It was {rng.randrange(999)}. ", "Then "])
        text = f"{opening}{person} {rng.choice(['left', 'saw'])} {place}{rng.choice(['.', ', sadly.', ''])}"
        spans = [
            [text.index(name), text.index(name) + len(name), kind]
            for name, kind in ((person, "PER"), (place, "LOC"))
        ]
        lines.append(json.dumps({"id": number, "text": text, "label": spans}, ensure_ascii=False) + "\n")
    return "".join(lines)


@pytest.fixture(scope="module")
def finder():
    return Model("chunk", **QUICK).fit(parse_corpus(export(80, 0), language="en"))


@pytest.fixture
def files(tmp_path, monkeypatch, finder):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("train", "test")):
        Path(f"{name}.jsonl").write_text(export(60 if name == "train" else 9, seed), encoding="utf-8")
    finder.save("m.esl")


def found(answer):
    return [(answer["text"][span["start"] : span["end"]], span["label"]) for span in answer["spans"]]


def streamed(model, contents, **options):
    return "".join(predict_stream(model, [contents], "f", **options))


@needs_spacy
def test_every_line_gets_a_line_with_offsets_in_its_own_characters(esl, files):
    lines = [
        "😀 Jose\u0301\tleft  Elm\xa0Bay.",
        "",
        " \t",
        "Marta left.\u2028Then Rui Lopes saw Brenholm",
        "- - -",
    ]
    Path("new.txt").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    done = esl("predict", "m.esl", "new.txt", "--text")
    answers = list(map(json.loads, done.out.splitlines()))
    assert [answer["text"] for answer in answers] == lines and not done.err
    assert answers[0]["spans"] == [
        {"start": 2, "end": 7, "label": "PER"},
        {"start": 14, "end": 21, "label": "LOC"},
    ]
    assert answers[1:3] == [{"text": "", "spans": []}, {"text": " \t", "spans": []}]
    assert found(answers[3]) == [("Marta", "PER"), ("Rui Lopes", "PER"), ("Brenholm", "LOC")]
    assert Model.load("m.esl").predict_text(iter(lines)) == answers


@needs_spacy
@pytest.mark.parametrize(
    ("given", "n_lines"), [(b"", 0), (b"\n", 1), (b"Marta\n\n", 2), (b'{"text": Marta', 1)]
)
def test_standard_input_may_be_empty_or_look_like_json(esl, files, monkeypatch, given, n_lines):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given)))
    done = esl("predict", "m.esl", "--text")
    assert (done.status, done.out.count("\n")) == (0, n_lines)


@needs_spacy
def test_a_stream_of_several_blocks_keeps_its_lines_in_order(finder):
    lines = [
        f"Marta left{' ' * (BLOCK_CHARACTERS // 3)}{number}" if number % 2 else "" for number in range(9)
    ]
    answers = streamed(finder, "\n".join(lines) + "\n", text=True).splitlines()
    assert list(map(json.loads, answers)) == finder.predict_text(lines)


@needs_spacy
@pytest.mark.parametrize("settings", [{"method": "filter_rank"}, {"method": "greedy"}])
def test_every_method_gives_spans(settings):
    model = Model("chunk", **QUICK, **settings).fit(parse_corpus(export(80, 0)))
    assert model.language == "xx"
    assert found(model.predict_text("Rui Lopes saw Elm Bay.")) == [("Rui Lopes", "PER"), ("Elm Bay", "LOC")]


@needs_spacy
def test_certainty_is_a_key_of_each_span(finder):
    assert all(
        span["confidence"] > 0
        for span in finder.predict_text("Marta left Brenholm", confidence=True)["spans"]
    )
    crf = Model("chunk", features="basic", learner={"kind": "crf", "epochs": 3}).fit(
        parse_corpus(export(80, 0))
    )
    spans = json.loads(streamed(crf, "Marta left Brenholm", text=True, probabilities=True))["spans"]
    expected = crf.probabilities([["Marta", "left", "Brenholm"]])[[0, 2]]
    assert [span["probability"] for span in spans] == pytest.approx(expected, abs=1e-4)
    record = json.loads(streamed(crf, '{"text": "Marta left Brenholm", "label": []}', probabilities=True))
    assert record["probability"] == [span["probability"] for span in spans] and len(record["label"]) == 2


@needs_spacy
def test_a_clause_model_gives_nested_spans(toy):
    model = Model("clause", inputs="word", **QUICK).fit(toy[0])
    words = ["the", "dog", "said", "that", "the", "cat", "slept"]
    spans = read_brackets(model.predict([words]), "clause")
    expected = [" ".join(words[start:end]) for start, end in zip(spans.starts, spans.ends, strict=True)]
    answer = model.predict_text(" ".join(words), "en")
    assert [text for text, _ in found(answer)] == expected and len(expected) > 2


ROWS = """Ela PRON 2 nsubj | gosta VERB 0 root | de ADP 5 case | o DET 5 det | rio NOUN 2 obl |
em ADP 8 case | a DET 8 det | foz NOUN 5 nmod | . PUNCT 2 punct"""
TREEBANK = "".join(
    "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(number, *row.split())
    for number, row in enumerate(ROWS.split("|"), 1)
)


@needs_spacy
def test_a_chained_parser_gives_conllu_with_contractions_and_spacing():
    parser = Model("parse", predicted={"pos": {"task": "pos", **QUICK}}, jackknife=0, **QUICK)
    parser.fit(parse_corpus(f"{TREEBANK}\n" * 10))
    texts = ["Ela  gosta do rio na foz.", "", "Ela gosta. Ela gosta do."]
    first, blank, last = parser.predict_text(texts, "pt")
    rows = TREEBANK.splitlines()
    rows[7] = rows[7][:-1] + "SpaceAfter=No"
    rows.insert(5, "6-7\tna" + "\t_" * 8)
    rows.insert(2, "3-4\tdo" + "\t_" * 8)
    assert (
        first == "# newpar\n# sent_id = 1-1\n# text = Ela gosta do rio na foz.\n" + "\n".join(rows) + "\n\n"
    )
    assert (
        "# sent_id = 3-2\n# text = Ela gosta do.\n" in last
        and "3-4\tdo" + "\t_" * 7 + "\tSpaceAfter=No" in last
    )
    whole = streamed(parser, "\n".join(texts), text=True, language="pt")
    assert whole == first + blank + last == render_corpus(parse_corpus(whole))
    assert evaluate("parse", parse_corpus(whole), parse_corpus(whole)).score == 100


@needs_spacy
@pytest.mark.parametrize(("tags", "row"), [(("DET", "NOUN"), "DET\t_"), (("DT", "NN"), "_\tDT")])
def test_only_universal_tags_stand_as_upos(tags, row):
    tagger = Model("pos", **QUICK).fit([list(zip(("the", "dog"), tags, strict=True))] * 5)
    answer = tagger.predict_text("the dog", "en", confidence=True)
    assert f"1\tthe\t_\t{row}\t_\t_\t_\t_\tConfidence=" in answer


@needs_spacy
def test_predicting_an_export_keeps_its_other_keys_and_never_reads_its_answers(esl, files):
    record = {"id": 4, "text": "Marta left Brenholm", "meta": {"a": [1]}, "answer": "reject"}
    Path("in.jsonl").write_text(json.dumps(record | {"label": [[2, 99, "X"]]}))
    expected = record | {"label": [[0, 5, "PER"], [11, 19, "LOC"]]}
    assert (
        esl("predict", "m.esl", "in.jsonl").json
        == esl("predict", "m.esl", "in.jsonl", "--text").json
        == expected
    )


@needs_spacy
def test_from_an_export_to_a_score(esl, files):
    with Path("test.jsonl").open("a") as file:
        file.write('{"text": "Marta left Brenholmish", "label": [[0, 5, "PER"], [11, 19, "LOC"]]}\n')
    checked = esl("data", "check", "test.jsonl", "--json").json
    assert checked["labels"] == {"PER": 10, "LOC": 10} and "line 10: the LOC span" in checked["warnings"][-1]
    options = ["--language", "en", "--features", "basic", "--no-track"]
    assert esl("train", "chunk", "train.jsonl", "-o", "new.esl", *options).status == 0
    assert esl("predict", "new.esl", "test.jsonl", "-o", "out.jsonl").status == 0
    scores = esl("evaluate", "chunk", "test.jsonl", "out.jsonl", "--json").json
    assert (scores["correct"], scores["gold"]) == (19, 20)
    model = Model.load("new.esl")
    with pytest.warns(UserWarning, match="cuts through a token"):
        test = read_corpus("test.jsonl", language=model.language)
    assert model.language == "en"
    assert model.score(test) == evaluate("chunk", test, model.predict(test)).score == scores["score"]


@needs_spacy
def test_a_spec_names_the_language_which_is_part_of_a_runs_identity(esl, files):
    assert esl("init", "train.jsonl", "--test", "test.jsonl", "--language", "en", "-o", "s.yaml").status == 0
    assert load_spec("s.yaml").corpus.language == "en"

    def identity(*overrides):
        data = next(iter(plan_jobs(load_spec("s.yaml", ["seeds=0", *overrides])))).data
        return data.test.fingerprint, Identifier().corpus_hash("chunk", data.test)

    first, other_language = identity(), identity("corpus.language=xx")
    assert first[0] == other_language[0] and first[1] != other_language[1]
    Path("test.jsonl").write_text('{"text": "Marta left", "label": [[0, 5, "PER"]]}')
    whole = identity()
    Path("test.jsonl").write_text('{"text": "Marta left", "label": [[0, 4, "PER"]]}')
    with pytest.warns(UserWarning, match="cuts through a token"):
        cut = identity()
    assert whole[0] == cut[0] and whole[1] != cut[1]


def test_a_model_that_needs_tags_is_told_how_to_chain_a_tagger(toy):
    model = Model("chunk", inputs="word,pos", target="3", **QUICK).fit(toy[0])
    with pytest.raises(EslError, match=r"reads pos, and raw text has only words.* predicted\.pos\.task=pos"):
        model.predict_text("the dog", "en")


def test_a_model_of_tokens_must_be_given_the_language(esl, tmp_path):
    Model("pos", **QUICK).fit([[("the", "DT"), ("dog", "NN")]]).save(tmp_path / "m.esl")
    (tmp_path / "new.txt").write_text("the dog\n")
    done = esl("predict", tmp_path / "m.esl", tmp_path / "new.txt", "--text")
    assert done.status == 1 and "--language en" in done.err


@needs_spacy
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a", {"lines": True}, "either --text"),
        ("a", {"n_best": 2}, "cut into tokens"),
        ("a\nb\0", {}, "line 2: a NUL byte"),
    ],
)
def test_what_cannot_go_with_text_is_refused(finder, text, options, message):
    with pytest.raises(EslError, match=message):
        streamed(finder, text, text=True, **options)


def test_without_spacy_only_raw_text_is_refused_and_it_says_what_to_install(tmp_path):
    Model("pos", **QUICK).fit([[("the", "DT"), ("dog", "NN")]]).save(tmp_path / "m.esl")
    (tmp_path / "new.txt").write_text("dog\n")
    script = """
import sys
from esl_lab.cli import run_command

assert run_command(["predict", "m.esl", "new.txt"]) == 0 and "spacy" not in sys.modules
sys.modules["spacy"] = None
assert run_command(["predict", "m.esl", "new.txt", "--text", "--language", "en"]) == 1
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "pip install '.[spacy]'" in done.stderr, done.stderr
