"""Tagging against python-crfsuite's averaged perceptron: `python benchmarks/crfsuite.py [CORPUS]...`

Both sides train from a column file to a model file, and tag the test sentences from token strings. Times are
CPU seconds on one core in one warm process; tagging is the best of three passes.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pycrfsuite

from esl_lab import Corpus, Model, evaluate, read_corpus
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.formats import render_corpus
from esl_lab.corpus.table import Column
from esl_lab.crfpp import crfpp_templates

Sentence = list[Any]
"""Of words for POS tagging, and of (word, POS) for chunking."""


def chunk_features(sentence: Sentence) -> list[list[str]]:
    """The usual 19 templates."""
    w = ["<s>", "<s>", *(token[0] for token in sentence), "</s>", "</s>"]
    p = ["<s>", "<s>", *(token[1] for token in sentence), "</s>", "</s>"]
    windows = zip(w, w[1:], w[2:], w[3:], w[4:], p, p[1:], p[2:], p[3:], p[4:], strict=False)
    return [
        [
            f"a{v}", f"b{w}", f"c{x}", f"d{y}", f"e{z}", f"f{w} {x}", f"g{x} {y}",
            f"h{a}", f"i{b}", f"j{c}", f"k{d}", f"l{e}", f"m{a} {b}", f"n{b} {c}", f"o{c} {d}", f"p{d} {e}",
            f"q{a} {b} {c}", f"r{b} {c} {d}", f"s{c} {d} {e}",
        ]
        for v, w, x, y, z, a, b, c, d, e in windows
    ]  # fmt: skip


@cache
def spelling(word: str) -> tuple[str, str, list[str]]:
    lower = word.lower()
    classes = "".join("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    affixes = [f"p{n}{lower[:n]}" for n in range(1, 6)] + [f"s{n}{lower[-n:]}" for n in range(1, 6)]
    return lower, re.sub(r"(.)\1+", r"\1", classes), affixes


def pos_features(sentence: Sentence) -> list[list[str]]:
    """Words at -2..2, the two word pairs, shapes at -1..1, and affixes of up to five letters."""
    lower, shapes, affixes = zip(*map(spelling, sentence), strict=True)
    w, s = ("<s>", "<s>", *lower, "</s>", "</s>"), ("<s>", *shapes, "</s>")
    return [
        [
            f"a{v}",
            f"b{w}",
            f"c{x}",
            f"d{y}",
            f"e{z}",
            f"f{w} {x}",
            f"g{x} {y}",
            f"h{a}",
            f"i{b}",
            f"j{c}",
            *own,
        ]
        for v, w, x, y, z, a, b, c, own in zip(
            w, w[1:], w[2:], w[3:], w[4:], s, s[1:], s[2:], affixes, strict=False
        )
    ]


@dataclass(frozen=True)
class Contest:
    task: str
    peer_features: Callable[[Sentence], list[list[str]]]
    peer_epochs: int
    entrants: dict[str, dict[str, Any]]


SAME_TEMPLATES = {
    "features": "manual",
    "scheme": "iob2",
    "basic_features": {"word": "-2..2", "pos": "-2..2"},
    "learner": {"epochs": 10, "margin": 20},
}
LIGHT_POS = {
    "features": {"kind": "efg", "max_templates": 12},
    "basic_features": {
        "word.lower": "-1..1",
        "word.shape": "-1..1",
        "word.tags": "-2..2",
        "word.suffix2": 0,
        "word.suffix4": 0,
    },
    "learner": {"epochs": 5, "margin": 25},
}
POS_ENTRANTS = {"EFG, light": LIGHT_POS, "EFG, defaults": {}}
CONTESTS = {
    "conll2000": Contest(
        "chunk", chunk_features, 10, {"the same 19 templates": SAME_TEMPLATES, "EFG, defaults": {}}
    ),
    "mac_morpho": Contest("pos", pos_features, 10, POS_ENTRANTS),
    "brown": Contest("pos", pos_features, 3, POS_ENTRANTS),
}


def timed(work: Callable[[], Any], passes: int = 1) -> tuple[float, Any]:
    best = float("inf")
    for _ in range(passes):
        began = time.process_time()
        result = work()
        best = min(best, time.process_time() - began)
    return best, result


def run_peer(contest: Contest, train_file: Path, sentences: list[Sentence]) -> tuple[float, float, list]:
    model_file = str(train_file.with_suffix(".crfsuite"))

    def train() -> None:
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": contest.peer_epochs}, verbose=False)
        for block in train_file.read_text(encoding="utf-8").split("\n\n")[:-1]:
            rows = [tuple(line.split("\t")) for line in block.split("\n")]
            tokens = [row[0] for row in rows] if contest.task == "pos" else rows
            trainer.append(contest.peer_features(tokens), [row[-1] for row in rows])
        trainer.train(model_file)

    training, _ = timed(train)
    tagger = pycrfsuite.Tagger()
    tagger.open(model_file)
    return training, *timed(lambda: [tagger.tag(contest.peer_features(one)) for one in sentences], passes=3)


def run_ours(
    task: str, settings: dict, train_file: Path, sentences: list[Sentence]
) -> tuple[float, float, list]:
    model_file = train_file.with_suffix(".esl")
    # Loads the kernels.
    Model(task, **settings).fit(read_corpus(train_file).select(range(50))).save(model_file)
    training, _ = timed(lambda: Model(task, **settings).fit(read_corpus(train_file)).save(model_file))
    model = Model.load(model_file)
    return training, *timed(lambda: model.tag(sentences), passes=3)


def write_columns(corpus: Corpus, folder: Path) -> Path:
    (folder / "train.txt").write_text(render_corpus(Corpus(corpus.columns, corpus.offsets)), encoding="utf-8")
    return folder / "train.txt"


def inputs_of(corpus: Corpus) -> list[Sentence]:
    if len(corpus.columns) == 2:
        return corpus.sentences("word")
    by_column = map(corpus.sentences, list(corpus.columns)[:-1])
    return [list(zip(*columns, strict=True)) for columns in zip(*by_column, strict=True)]


def score_of(task: str, gold: Corpus, tags: list[list[str]]) -> float:
    predicted = Column.from_strings([tag for sentence in tags for tag in sentence])
    return evaluate(task, gold, gold.with_columns({task: predicted})).score


def compare(name: str, dev_only: bool, folder: Path) -> None:
    contest, splits = CONTESTS[name], load_corpus(name)
    train, test = (
        (splits.train, splits.dev) if dev_only else (Corpus.concat([splits.train, splits.dev]), splits.test)
    )
    train_file, sentences = write_columns(train, folder), inputs_of(test)
    results = {f"python-crfsuite, {contest.peer_epochs} epochs": run_peer(contest, train_file, sentences)}
    for label, settings in contest.entrants.items():
        results[label] = run_ours(contest.task, settings, train_file, sentences)
    peer_training, peer_tagging, _ = next(iter(results.values()))
    for label, (training, tagging, tags) in results.items():
        print(
            f"| {name} | {label} | {score_of(contest.task, test, tags):.2f} "
            f"| {training:.2f} | {peer_training / training:.1f}x "
            f"| {test.n_tokens / tagging:,.0f} | {peer_tagging / tagging:.1f}x |",
            flush=True,
        )


def lend_templates() -> None:
    """What EFG's templates, over words and POS, do for python-crfsuite on CoNLL-2000's development data."""
    splits = load_corpus("conll2000")
    induced = Model(
        "chunk",
        scheme="iob2",
        basic_features=SAME_TEMPLATES["basic_features"],
        features={"max_templates": 40},
    )
    exported = crfpp_templates(induced.fit(splits.train)).splitlines()
    templates = [
        [tuple(map(int, macro)) for macro in re.findall(r"(-?\d+),(\d+)", line)]
        for line in exported
        if line[0] == "U"
    ]

    def features(sentence: Sentence) -> list[list[str]]:
        rows = [("<s>", "<s>")] * 2 + sentence + [("</s>", "</s>")] * 2
        return [
            [
                " ".join([str(number), *(rows[at + row][column] for row, column in macros)])
                for number, macros in enumerate(templates)
            ]
            for at in range(2, len(rows) - 2)
        ]

    print("| templates | development F1 | training, s |\n" + "| --- " * 3 + "|")
    with tempfile.TemporaryDirectory() as folder:
        train_file = write_columns(splits.train, Path(folder))
        for label, chosen in (("the usual 19", chunk_features), (f"EFG's {len(templates)}", features)):
            training, _, tags = run_peer(Contest("chunk", chosen, 10, {}), train_file, inputs_of(splits.dev))
            print(f"| {label} | {score_of('chunk', splits.dev, tags):.2f} | {training:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(CONTESTS), help=", ".join(CONTESTS))
    parser.add_argument("--dev-only", action="store_true", help="score on development data")
    parser.add_argument("--lend-templates", action="store_true", help=lend_templates.__doc__)
    arguments = parser.parse_args()
    if arguments.lend_templates:
        lend_templates()
        return
    print(
        "| corpus | system | score | training, s | ratio | tagging, tokens/s | ratio |\n" + "| --- " * 7 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.corpora:
            compare(name, arguments.dev_only, Path(folder))


if __name__ == "__main__":
    main()
