"""Our parser against UDPipe's, which trains too slowly for more than the small input."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from benchmarks.inputs import SMALL, Bench, Files
from benchmarks.measuring import isolated, peak_megabytes, timed
from benchmarks.pages import Row, Table
from benchmarks.stages import System
from esl_lab import EslError, Model, evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus

_TITLE = "Parsing, against UDPipe"
_OFF = "none"

MakeRow = Callable[[Files, float, float, str], Row]
"""It takes the files, the seconds of training and of predicting, and the predicted text."""


def _row(files: Files, training: float, parsing: float, output: str) -> Row:
    peak, gold = peak_megabytes(), read_corpus(files.unseen)
    scores = evaluate("parse", gold, parse_corpus(output)).to_dict()
    return {
        "training tokens": read_corpus(files.train).n_tokens,
        "UAS": f"{scores['score']:.2f}",
        "LAS": f"{scores['las']:.2f}",
        "training, s": training,
        "parsing, tokens/s": gold.n_tokens / parsing,
        "peak, MB": peak,
    }


def run_peer(files: Files, model_file: Path, row: MakeRow, tagger: str = _OFF, parser: str = _OFF) -> Row:
    """`tagger` and `parser` are UDPipe's training options for each, where "" gives its defaults."""
    from ufal import udpipe

    # Our own models refuse to take the place of any other file.
    model_file = model_file.with_suffix(".udpipe")

    def train() -> None:
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(files.train.read_text(encoding="utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        error = udpipe.ProcessingError()
        model = udpipe.Trainer.train("morphodita_parsito", sentences, [], _OFF, tagger, parser, error)
        if error.occurred():
            raise EslError(f"UDPipe: {error.message}")
        model_file.write_bytes(model)

    training, _ = timed(train)
    model, text = udpipe.Model.load(str(model_file)), files.unseen.read_text(encoding="utf-8")
    steps = (_OFF if options == _OFF else "" for options in (tagger, parser))
    pipeline = udpipe.Pipeline(model, "conllu", *steps, "conllu")
    return row(files, training, *timed(lambda: pipeline.process(text)))


def run_ours(files: Files, system: System, row: MakeRow) -> Row:
    system.load_kernels(read_corpus(files.train))
    training, _ = timed(lambda: system.fitted(read_corpus(files.train)).save(system.model_file))
    model, text = Model.load(system.model_file), files.unseen.read_text(encoding="utf-8")
    return row(files, training, *timed(lambda: render_corpus(model.predict(parse_corpus(text)))))


def parsing_table(bench: Bench) -> Table:
    if bench.quick:
        return Table(_TITLE, [], "Not run: the sample has no trees.")
    if not find_spec("ufal"):
        return Table(_TITLE, [], "Not run: it needs `uv run --group peers python -m benchmarks`.")
    files, model_file = (
        Files(bench.files("parse", SMALL["parse"]).train, bench.files("parse").unseen),
        bench.folder / "p",
    )
    rows = [{"system": "ufal.udpipe, defaults"} | isolated(run_peer, files, model_file, _row, _OFF, "")]
    for label, settings in {"EFG, first order": {"order": 1}, "EFG, defaults": {}}.items():
        rows.append(
            {"system": label} | isolated(run_ours, files, System("parse", settings, model_file), _row)
        )
    whole = System("parse", {}, model_file)
    rows.append({"system": "EFG, defaults"} | isolated(run_ours, bench.files("parse"), whole, _row))
    for row in rows:
        row["times as many"] = row["parsing, tokens/s"] / rows[0]["parsing, tokens/s"]
    method = (
        "On UD Bosque, from CoNLL-U text to text, with gold tags and no word vectors.\n"
        "Scores are on development data, without punctuation. So little data is hard on a neural network.\n"
        "UDPipe would train for most of an hour on the whole treebank, where its network has the same size,\n"
        "so our large model is set against its small one."
    )
    return Table(_TITLE, rows, method)
