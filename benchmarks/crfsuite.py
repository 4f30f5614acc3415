"""python-crfsuite, with its features built in Python as its users must.

As a script, it takes `train TASK FILE EPOCHS` or `tag TASK FILE MODEL`.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pycrfsuite

Sentence = list[Any]
"""Of words for POS tagging, and of (word, POS) for chunking."""
Features = Callable[[Sentence], list[list[str]]]

ALGORITHMS = {"ap": "averaged perceptron", "lbfgs": "L-BFGS with its default L2 penalty"}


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


FEATURES: dict[str, Features] = {"chunk": chunk_features, "pos": pos_features}


def _sentences(file: Path) -> Iterator[tuple[Sentence, list[tuple[str, ...]]]]:
    """Each sentence as the features take it, and its rows, from columns that end in the tags."""
    for block in file.read_text(encoding="utf-8").split("\n\n")[:-1]:
        rows = [tuple(line.split("\t")) for line in block.split("\n")]
        yield [row[0] for row in rows] if len(rows[0]) == 2 else rows, rows


def train(train_file: Path, features: Features, epochs: int, algorithm: str = "ap") -> Path:
    """From a file of tab-separated columns to a model file."""
    trainer = pycrfsuite.Trainer(algorithm, {"max_iterations": epochs}, verbose=False)
    for tokens, rows in _sentences(train_file):
        trainer.append(features(tokens), [row[-1] for row in rows])
    model_file = train_file.with_suffix(".crfsuite")
    trainer.train(str(model_file))
    return model_file


def load(model_file: Path) -> Any:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model_file))
    return tagger


def _print_tagged(file: Path, features: Features, model_file: Path) -> None:
    tagger = load(model_file)
    for tokens, rows in _sentences(file):
        tagged = zip(rows, tagger.tag(features(tokens)), strict=True)
        print("".join("\t".join((*row[:-1], tag)) + "\n" for row, tag in tagged))


if __name__ == "__main__":
    action, task, file, last = sys.argv[1:]
    if action == "train":
        train(Path(file), FEATURES[task], int(last))
    else:
        _print_tagged(Path(file), FEATURES[task], Path(last))
