"""Whole commands, against a script around python-crfsuite.

Both go from a file of columns to a model file, and then from a file to tagged text. Starting Python and
loading the model count, so the ratio for tagging grows with the input. The large input is the training file
over and over. Our models are the default ones, and `esl train` tracks nothing.
"""

from collections.abc import Iterator

from benchmarks import crfsuite
from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import Process, esl, script
from benchmarks.pages import Row, Table
from benchmarks.tagging import Contest, contests
from esl_lab import Corpus

_LARGE_TOKENS = 5_000_000


def _row(contest: Contest, work: str, corpus: Corpus, peer: Process, ours: Process) -> Row:
    return {
        "corpus": contest.corpus,
        "work": work,
        "tokens": corpus.n_tokens,
        "python-crfsuite, s": peer.seconds,
        "`esl`, s": ours.seconds,
        "times as fast": peer.seconds / ours.seconds,
    }


def _rows(bench: Bench, contest: Contest) -> Iterator[Row]:
    splits, task, model = splits_of(contest.corpus), contest.task, bench.folder / "command.esl"
    train, dev = (Corpus(corpus.columns, corpus.offsets) for corpus in (splits.train, splits.dev))
    train_file = bench.write(f"{contest.corpus}-commands.txt", train)
    peer = script(crfsuite.__name__, "train", task, train_file, contest.peer_epochs)
    yield _row(contest, "training", train, peer, esl("train", task, train_file, "-o", model, "--no-track"))
    large = train if bench.quick else Corpus.concat([train] * (_LARGE_TOKENS // train.n_tokens))
    for corpus in (dev, large):
        file = bench.write(f"{contest.corpus}-{corpus.n_tokens}-tokens.txt", corpus)
        peer = script(crfsuite.__name__, "tag", task, file, train_file.with_suffix(".crfsuite"))
        yield _row(contest, "tagging", corpus, peer, esl("predict", model, file))


def measure(bench: Bench) -> Iterator[Table]:
    yield Table("Training and tagging", [row for contest in contests(bench) for row in _rows(bench, contest)])
