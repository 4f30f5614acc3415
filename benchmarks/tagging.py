"""Contests between our taggers and python-crfsuite."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import crfsuite
from benchmarks.inputs import Bench, splits_of, token_strings
from benchmarks.measuring import isolated, peak_megabytes, timed
from benchmarks.pages import Table
from benchmarks.stages import System
from esl_lab import Corpus, Model, evaluate, read_corpus
from esl_lab.corpus.table import Column

DEFAULTS = "EFG, defaults"
SAME_TEMPLATES = {
    "features": "manual",
    "scheme": "iob2",
    "sharing": 0,
    "basic_features": {"word": "-2..2", "pos": "-2..2"},
    "learner": {"epochs": 10, "margin": 20, "dropout": 0},
}
LIGHT_CHUNK = SAME_TEMPLATES | {
    "features": {"kind": "efg", "max_templates": 7, "max_rows": 40_000, "min_count": 0},
    "basic_features": {"word": "-1..1", "pos": "-1..2"},
    "learner": {"epochs": 10, "margin": 15, "dropout": 0},
}
LIGHT_POS = {
    "features": {"kind": "efg", "max_templates": 8, "max_rows": 100_000},
    "basic_features": {
        "word.lower": "-1..1",
        "word.shape": "-1..1",
        "word.tags": "-2..2",
        "word.suffix2": 0,
        "word.suffix4": 0,
    },
    "learner": {"epochs": 5, "margin": 25, "dropout": 0},
}


@dataclass(frozen=True, eq=False)
class Contest:
    corpus: str
    task: str
    peer_features: crfsuite.Features
    peer_epochs: int = 10
    entrants: dict[str, dict[str, Any]] = field(default_factory=dict)
    peer_algorithm: str = "ap"


_CHUNKERS = {"the same 19 templates": SAME_TEMPLATES, "EFG, light": LIGHT_CHUNK, DEFAULTS: {}}
_TAGGERS = {"EFG, light": LIGHT_POS, DEFAULTS: {}}
_SAMPLE = Contest("sample", "chunk", crfsuite.chunk_features, 2, _CHUNKERS)
_CONTESTS = [
    Contest("conll2000", "chunk", crfsuite.chunk_features, 10, _CHUNKERS),
    Contest("mac_morpho", "pos", crfsuite.pos_features, 10, _TAGGERS),
    Contest("brown", "pos", crfsuite.pos_features, 3, _TAGGERS),
]


def contests(bench: Bench, corpora: tuple[str, ...] = ("conll2000", "mac_morpho")) -> list[Contest]:
    return [_SAMPLE] if bench.quick else [contest for contest in _CONTESTS if contest.corpus in corpora]


class Result(NamedTuple):
    score: float
    training: float
    tokens_a_second: float
    one_sentence: float
    """The mean microseconds of a call for each sentence."""
    megabytes: int
    on_ready_features: float | None = None
    """As `one_sentence`, for the peer, without building its features."""


def _each(tag: Callable[[Any], Any], sentences: list[Any]) -> float:
    return 1e6 * timed(lambda: list(map(tag, sentences)), passes=3)[0] / len(sentences)


def _inputs(gold: Corpus) -> list[crfsuite.Sentence]:
    return token_strings(gold, list(gold.columns)[:-1])


def _score(task: str, gold: Corpus, tags: list[list[str]]) -> float:
    predicted = Column.from_strings([tag for sentence in tags for tag in sentence])
    return evaluate(task, gold, gold.with_columns({task: predicted})).score


def _run_peer(contest: Contest, train_file: Path, gold: Corpus) -> Result:
    features, sentences = contest.peer_features, _inputs(gold)
    training, model_file = timed(
        lambda: crfsuite.train(train_file, features, contest.peer_epochs, contest.peer_algorithm)
    )
    tagger = crfsuite.load(model_file)
    tagging, tags = timed(lambda: [tagger.tag(features(one)) for one in sentences], passes=3)
    peak, score = peak_megabytes(), _score(contest.task, gold, tags)
    ready = _each(tagger.tag, list(map(features, sentences)))
    return Result(score, training, gold.n_tokens / tagging, 1e6 * tagging / len(gold), peak, ready)


def _run_ours(system: System, train_file: Path, gold: Corpus) -> Result:
    system.load_kernels(read_corpus(train_file))
    training, _ = timed(lambda: system.fitted(read_corpus(train_file)).save(system.model_file))
    model, sentences = Model.load(system.model_file), _inputs(gold)
    tagging, tags = timed(lambda: model.tag(sentences), passes=3)
    alone = _each(model.tag, [[sentence] for sentence in sentences])
    return Result(_score(system.task, gold, tags), training, gold.n_tokens / tagging, alone, peak_megabytes())


@cache
def results_of(bench: Bench, contest: Contest) -> dict[str, Result]:
    """The peer's comes first."""
    splits = splits_of(contest.corpus)
    train = splits.train if bench.dev_only else Corpus.concat([splits.train, splits.dev])
    gold = splits.dev if bench.dev_only else splits.test
    train_file = bench.write(f"{contest.corpus}-{len(train)}.txt", Corpus(train.columns, train.offsets))
    results = {
        f"python-crfsuite, {contest.peer_epochs} epochs": isolated(_run_peer, contest, train_file, gold)
    }
    for label, settings in contest.entrants.items():
        system = System(contest.task, settings, bench.folder / "entrant.esl")
        results[label] = isolated(_run_ours, system, train_file, gold)
    return results


def tagging_table(bench: Bench, chosen: list[Contest]) -> Table:
    rows = []
    for contest in chosen:
        results = results_of(bench, contest)
        peer = next(iter(results.values()))
        rows += [
            {
                "corpus": contest.corpus,
                "system": label,
                "score": f"{result.score:.2f}",
                "training, s": result.training,
                "times as fast": peer.training / result.training,
                "tagging, tokens/s": result.tokens_a_second,
                "times as many": result.tokens_a_second / peer.tokens_a_second,
                "one sentence, µs": result.one_sentence,
                "on ready features, µs": result.on_ready_features or "",
                "peak, MB": result.megabytes,
            }
            for label, result in results.items()
        ]
    method = (
        f"One seed, scored on {bench.held_out} data. Training is from a column file to a model file.\n"
        "Tagging is from token strings, and the best of three passes. CRFsuite runs its\n"
        f"{crfsuite.ALGORITHMS[chosen[0].peer_algorithm]}. Its times include building its features in\n"
        "Python, except where the column says otherwise. Every process's memory includes ESL Lab's imports."
    )
    return Table("Tagging, against CRFsuite", rows, method)
