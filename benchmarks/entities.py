"""Named entities, beside spaCy's recogniser for the CPU.

Both learn from the same tokens with their defaults and nothing pretrained, and keep the state that is best on
development data. spaCy has the configuration of `spacy init config --optimize efficiency`, and documents of
ten sentences. It trains on for 1,600 steps after its best, so its time is given up to that best too. Our
times include EFG and every epoch. Tagging is from tokens. One seed.
"""

import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.inputs import Bench, splits_of
from benchmarks.measuring import isolated, timed, warm_up
from benchmarks.pages import Row, Table
from esl_lab import Corpus, Model, evaluate
from esl_lab.corpus.table import Column

_LANGUAGES = {"wnut17": "en", "uner_portuguese": "pt"}
_SENTENCES_PER_DOCUMENT = 10


def _held_out(corpus: str, dev_only: bool) -> Corpus:
    return splits_of(corpus).dev if dev_only else splits_of(corpus).test


def _documents(corpus: Corpus, vocabulary: Any, with_answers: bool) -> list[Any]:
    from spacy.tokens import Doc

    words, tags, documents = corpus["word"].strings(), corpus["entity"].strings(), []
    is_first = np.isin(np.arange(corpus.n_tokens), corpus.offsets).tolist()
    starts = corpus.offsets[:-1:_SENTENCES_PER_DOCUMENT].tolist()
    for start, end in zip(starts, [*starts[1:], corpus.n_tokens], strict=True):
        answers = tags[start:end] if with_answers else None
        documents.append(Doc(vocabulary, words[start:end], sent_starts=is_first[start:end], ents=answers))
    return documents


def _run_spacy(corpus: str, dev_only: bool, folder: Path) -> Row:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train
    from spacy.tokens import DocBin

    splits, language, checkpoints = splits_of(corpus), _LANGUAGES[corpus], []

    @spacy.registry.loggers("checkpoint_times")
    def checkpoint_times() -> Callable[..., Any]:
        def note(step: dict[str, Any] | None) -> None:
            if step is not None:
                checkpoints.append((step["score"], time.process_time()))

        return lambda *_: (note, lambda: None)

    config = init_config(lang=language, pipeline=["ner"], optimize="efficiency")
    config["training"]["logger"] = {"@loggers": "checkpoint_times"}
    for name, part in {"train": splits.train, "dev": splits.dev}.items():
        config["paths"][name] = str(folder / f"{name}.spacy")
        DocBin(docs=_documents(part, spacy.blank(language).vocab, True)).to_disk(config["paths"][name])
    config.to_disk(folder / "config.cfg")
    began = time.process_time()
    training, _ = timed(lambda: train(folder / "config.cfg", folder))

    nlp, gold = spacy.load(folder / "model-best"), _held_out(corpus, dev_only)
    unseen = _documents(gold, nlp.vocab, False)
    tagging, found = timed(lambda: list(nlp.pipe(unseen)))
    tags = [f"{word.ent_iob_}-{word.ent_type_}" if word.ent_type_ else "O" for doc in found for word in doc]
    predicted = gold.with_columns({"entity": Column.from_strings(tags)})
    best_score, best_time = max(checkpoints, key=lambda checkpoint: checkpoint[0])
    return {
        "system": f"spaCy {spacy.__version__}",
        "development F1": f"{100 * best_score:.2f}",
        "F1": f"{evaluate('chunk', gold, predicted, target='entity').score:.2f}",
        "training, s": training,
        "until its best, s": best_time - began,
        "tagging, tokens/s": gold.n_tokens / tagging,
    }


def _run_ours(corpus: str, dev_only: bool) -> Row:
    splits, gold = splits_of(corpus), _held_out(corpus, dev_only)
    warm_up(lambda: Model("chunk").fit(splits.train.select(np.arange(200)), splits.dev))
    training, model = timed(lambda: Model("chunk").fit(splits.train, splits.dev))
    sentences = gold.sentences("word")
    return {
        "system": "ESL Lab",
        "development F1": f"{model.score(splits.dev):.2f}",
        "F1": f"{model.score(gold):.2f}",
        "training, s": training,
        "tagging, tokens/s": gold.n_tokens / timed(lambda: model.tag(sentences))[0],
    }


def measure(bench: Bench) -> Iterator[Table]:
    title = f"Scored on {bench.held_out} data"
    if bench.quick or not find_spec("spacy"):
        yield Table(title, [], "Not run: it needs the extra `spacy`, and the corpora.")
        return
    rows = []
    for corpus in _LANGUAGES:
        (bench.folder / corpus).mkdir()
        peer = isolated(_run_spacy, corpus, bench.dev_only, bench.folder / corpus)
        ours = isolated(_run_ours, corpus, bench.dev_only)
        ours["share of spaCy's time until its best"] = ours["training, s"] / peer["until its best, s"]
        rows += [{"corpus": corpus} | peer, {"corpus": corpus} | ours]
    yield Table(title, rows)
