"""`SequenceTagger` beside python-crfsuite, which sklearn-crfsuite wraps, on the same features."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pycrfsuite

from benchmarks import crfsuite
from benchmarks.inputs import Bench, splits_of, token_strings
from benchmarks.measuring import isolated, peak_megabytes, timed, warm_up
from benchmarks.pages import Row, Table
from esl_lab import Corpus, evaluate
from esl_lab.corpus.table import Column

_SENTENCES = 3000
_PENALTIES: dict[str, Any] = {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
_METHOD = (
    f"Both learn a CRF with c1 = c2 = 0.1 from the first {_SENTENCES:,} training sentences, and are scored "
    "on the development data. Each feature of the usual 19 templates is a name of its own, with the value 1. "
    "Memory includes the features' dicts."
)

Tagger = Callable[[list[Any]], list[list[str]]]


def _features(corpus: Corpus) -> list[list[dict[str, float]]]:
    """The first letter of each of the peer's features names its template."""
    sentences = map(crfsuite.chunk_features, token_strings(corpus, list(corpus.columns)[:-1]))
    return [[{f"{name[0]}={name[1:]}": 1.0 for name in token} for token in tokens] for tokens in sentences]


def _fit_peer(X: list[Any], y: list[list[str]], folder: Path) -> Tagger:
    trainer = pycrfsuite.Trainer("lbfgs", _PENALTIES, verbose=False)
    for tokens, labels in zip(X, y, strict=True):
        trainer.append(tokens, labels)
    trainer.train(str(folder / "estimators.crfsuite"))
    tagger = crfsuite.load(folder / "estimators.crfsuite")
    return lambda sentences: list(map(tagger.tag, sentences))


def _fit_ours(X: list[Any], y: list[list[str]], folder: Path) -> Tagger:
    from esl_lab.estimators import SequenceTagger

    return SequenceTagger(algorithm="lbfgs", **_PENALTIES).fit(X, y).predict


def _run(fit: Callable[..., Tagger], train: Corpus, dev: Corpus, folder: Path) -> Row:
    X, y, X_dev = _features(train), train.sentences("chunk"), _features(dev)
    warm_up(lambda: fit(X[:50], y[:50], folder)(X[:1]))
    training, tag = timed(lambda: fit(X, y, folder))
    tagging, tags = timed(lambda: tag(X_dev), passes=3)
    predicted = Column.from_strings([label for labels in tags for label in labels])
    return {
        "score": f"{evaluate('chunk', dev, dev.with_columns({'chunk': predicted})).score:.2f}",
        "training, s": training,
        "tagging, s": tagging,
        "memory, MB": peak_megabytes(),
    }


def measure(bench: Bench) -> Iterator[Table]:
    splits = splits_of("sample" if bench.quick else "conll2000")
    train = splits.train.select(range(min(len(splits.train), _SENTENCES)))
    peer, ours = (isolated(_run, fit, train, splits.dev, bench.folder) for fit in (_fit_peer, _fit_ours))
    rows = [
        {"system": name, **row, "training speed, to the peer's": peer["training, s"] / row["training, s"]}
        for name, row in (("python-crfsuite", peer), ("SequenceTagger", ours))
    ]
    yield Table("Chunking through scikit-learn's interface", rows, _METHOD)
