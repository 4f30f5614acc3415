"""The lemmatiser beside UDPipe's."""

from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.inputs import Bench, Files
from benchmarks.measuring import isolated
from benchmarks.pages import Row, Table
from benchmarks.stages import System
from benchmarks.udpipe import run_ours, run_peer
from esl_lab import evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus

_TITLE = "Lemmas, against UDPipe 1"
# UDPipe takes about a minute for so many tokens.
_N_TOKENS = 20_000
_LEMMATISER = (
    "models=1;templates=lemmatizer;use_lemma=1;provide_lemma=1;use_xpostag=0;provide_xpostag=0;use_feats=0;"
    "provide_feats=0;guesser_suffix_rules=8;guesser_enrich_dictionary=4;guesser_prefixes_max=4"
)


def _row(files: Files, training: float, predicting: float, output: str) -> Row:
    gold = read_corpus(files.unseen)
    return {
        "training tokens": read_corpus(files.train).n_tokens,
        "accuracy": f"{evaluate('lemma', gold, parse_corpus(output)).score:.2f}",
        "training, s": training,
        "tokens/s": gold.n_tokens / predicting,
    }


def measure(bench: Bench) -> Iterator[Table]:
    if bench.quick or not find_spec("ufal"):
        yield Table(_TITLE, [], "Not run: it needs `uv run --group peers python -m benchmarks lemmas`.")
        return
    files = Files(bench.files("parse", _N_TOKENS).train, bench.files("parse").unseen)
    model_file = bench.folder / "lemmas"
    rows = [{"system": "ufal.udpipe"} | isolated(run_peer, files, model_file, _row, _LEMMATISER)]
    for kind in ("efg", "manual"):
        system = System("lemma", {"features": kind}, model_file)
        rows.append({"system": kind} | isolated(run_ours, files, system, _row))
    method = (
        "On the start of UD Bosque, from CoNLL-U text to text, with one seed. Both predict from words\n"
        "alone, though UDPipe also learns from the training file's UPOS. It has its lemmatiser's templates,\n"
        "and was not tuned. Scores are on the development data, on which our defaults were chosen."
    )
    yield Table(_TITLE, rows, method)
