"""Raw text: what tokenising costs in score and in time.

Each model reads only words, and has default settings. It is scored on its corpus's development sentences,
turned back into text with five to a line, so that the sentence splitter is tested too. A span is right if
its characters and its label are, and a head if the characters of both words are. WNUT-17's development set
is cut in another way than its training set, so its last tenth of training data is held out instead.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.inputs import Bench, first, splits_of
from benchmarks.measuring import esl, timed
from benchmarks.pages import Row, Table
from esl_lab import Corpus, Model, read_corpus
from esl_lab.arrays import Ints, owners_of
from esl_lab.corpus.schemes import read_spans
from esl_lab.corpus.table import as_numbers
from esl_lab.corpus.text.style import TokenStyle
from esl_lab.corpus.text.tokeniser import Tokens, tokeniser_for

_SENTENCES_A_LINE = 5
_TOKENS = 1_000_000
_PENN = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"', "`": "'"}
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%]+|''|'|-R.B-|\)|n't|'(s|re|ve|ll|d|m)", re.IGNORECASE)
_NO_SPACE_AFTER = re.compile(r"``|`|-L.B-|\(|\$")
_MULTIWORD = re.compile(r"^(\d+)-(\d+)\t([^\t]+)\t.*\t(.*)$", re.MULTILINE)


class Text(NamedTuple):
    """A corpus as lines, and where each of its words lies among all their characters."""

    lines: list[str]
    starts: Ints
    ends: Ints


def _as_text(corpus: Corpus, pieces: list[tuple[str, bool]]) -> Text:
    """`pieces` has each word's characters, and whether a space follows them."""
    gaps = [" " if has_space else "" for _, has_space in pieces]
    for number, end in enumerate(corpus.offsets[1:].tolist(), start=1):
        gaps[end - 1] = " " if number % _SENTENCES_A_LINE else "\n"
    written = [piece + gap for (piece, _), gap in zip(pieces, gaps, strict=True)]
    starts = np.cumsum([0, *map(len, written)])[:-1]
    return Text("".join(written).split("\n"), starts, starts + [len(piece) for piece, _ in pieces])


def _detokenised(corpus: Corpus, words: list[str]) -> Text:
    """By the usual rules of English punctuation."""
    pieces = [
        (
            _PENN.get(word, word),
            not (_NO_SPACE_AFTER.fullmatch(word) or _NO_SPACE_BEFORE.fullmatch(following)),
        )
        for word, following in pairwise([*words, ""])
    ]
    return _as_text(corpus, pieces)


def _text_of_treebank(corpus: Corpus) -> Text:
    """By its own `SpaceAfter` and multiword tokens, whose last word takes as many characters as it has."""
    words = corpus["word"].strings()
    pieces = [
        (word, "SpaceAfter=No" not in misc)
        for word, misc in zip(words, corpus["misc"].strings(), strict=True)
    ]
    for token, note in enumerate(corpus.note("before").strings()):
        if found := _MULTIWORD.search(note):
            last, form = token + int(found[2]) - int(found[1]), found[3]
            cut = max(len(form) - len(words[last]), 1)
            pieces[token:last] = [(form[:cut], False)] + [("", False)] * (last - token - 1)
            pieces[last] = (form[cut:], "SpaceAfter=No" not in found[4])
    return _as_text(corpus, pieces)


def _answers(model: Model, corpus: Corpus, starts: Ints, ends: Ints) -> set[tuple]:
    """The spans or the arcs of a corpus, by their characters."""
    answers = corpus[str(model.settings.target)]
    if model.task_name == "chunk":
        spans = read_spans(answers, corpus.offsets)
        return set(zip(starts[spans.starts], ends[spans.ends - 1], spans.types.strings(), strict=True))
    heads = as_numbers(answers)
    tokens = corpus.offsets[owners_of(corpus.offsets)] + heads - 1
    return set(
        zip(starts, ends, np.where(heads, starts[tokens], -1), np.where(heads, ends[tokens], -1), strict=True)
    )


def _score_row(name: str, language: str, model: Model, dev: Corpus, text: Text) -> Row:
    word = model.settings.given_inputs[0]
    gold = _answers(model, model.named(dev), text.starts, text.ends)

    def f1(found: set[tuple]) -> str:
        return f"{200 * len(gold & found) / (len(gold) + len(found)):.2f}"

    def from_tokens(tokens: Tokens) -> str:
        shifts = np.cumsum([0, *(len(line) + 1 for line in text.lines)])[owners_of(tokens.text_offsets)]
        predicted = model.predict(tokens.corpus(name))
        return f1(_answers(model, predicted, tokens.starts + shifts, tokens.ends + shifts))

    style = TokenStyle.of(model.commonest_values(word), language)
    own = model.predict(model.named(dev).sentences(word))
    return {
        "corpus": name,
        "answers": "spans" if model.task_name == "chunk" else "heads",
        "the corpus's tokens": f1(_answers(model, own, text.starts, text.ends)),
        "spaCy's tokens": from_tokens(tokeniser_for(language).cut(text.lines)),
        "`--text`": from_tokens(style.respelt(style.split(style.tokeniser.cut(text.lines)))),
    }


def _score_rows(chunker: Model, chunks: Corpus, text: Text) -> Iterator[Row]:
    yield _score_row("conll2000", "en", chunker, chunks, text)
    train, tweets = splits_of("wnut17").train.split(10, 9)
    text = _detokenised(tweets, tweets["word"].strings())
    yield _score_row("wnut17", "en", Model("chunk").fit(train), tweets, text)
    names, bosque = splits_of("uner_portuguese"), _text_of_treebank(splits_of("ud_portuguese_bosque").dev)
    yield _score_row("uner_portuguese", "pt", Model("chunk").fit(names.train), names.dev, bosque)
    for name, language in (("ud_portuguese_bosque", "pt"), ("ud_english_ewt", "en")):
        splits = splits_of(name)
        parser = Model("parse", predicted={"pos": {"task": "pos"}}).fit(splits.train)
        yield _score_row(name, language, parser, splits.dev, _text_of_treebank(splits.dev))


def _time_rows(bench: Bench, chunker: Model, n_tokens: int) -> Iterator[Row]:
    import spacy

    train = splits_of(bench.corpora["chunk"]).train
    corpus = first(Corpus.concat([train] * (n_tokens // train.n_tokens + 1)), n_tokens)
    lines = _detokenised(corpus, next(iter(corpus.columns.values())).strings()).lines
    paths = {name: bench.folder / name for name in ("text.esl", "text.txt", "line.txt", "text.jsonl")}
    chunker.save(paths["text.esl"])
    paths["text.txt"].write_text("\n".join(lines), encoding="utf-8")
    line = lines[0].partition(". ")[0]
    paths["line.txt"].write_text(line, encoding="utf-8")
    answers = chunker.predict_text(lines, "en")
    paths["text.jsonl"].write_text("".join(json.dumps(answer) + "\n" for answer in answers), encoding="utf-8")

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    for_many, _ = timed(lambda: [len(doc) for doc in nlp.pipe(lines)], bench.passes)
    for_one, _ = timed(lambda: [nlp(line) for _ in range(1000)], bench.passes)
    command = partial(
        esl, "predict", paths["text.esl"], "--text", "--language", "en", "-j", 1, passes=bench.passes
    )
    size = f"{corpus.n_tokens:,} tokens"
    times = [
        (
            "`predict_text`, 1,000 calls",
            "a sentence",
            for_one,
            lambda: [chunker.predict_text(line, "en") for _ in range(1000)],
        ),
        ("`predict_text`, one call", size, for_many, partial(chunker.predict_text, lines, "en")),
        (
            "`read_corpus`, character spans",
            size,
            for_many,
            partial(read_corpus, paths["text.jsonl"], language="en"),
        ),
    ]
    for name, given, by_peer, work in times:
        seconds, _ = timed(work, bench.passes)
        yield {
            "work": name,
            "input": given,
            "s": seconds,
            "spaCy alone, s": by_peer,
            "ratio": seconds / by_peer,
        }
    for given, path in (("a sentence", paths["line.txt"]), (size, paths["text.txt"])):
        process = command(path)
        yield {"work": "`esl predict --text`", "input": given, "s": process.seconds, "MB": process.megabytes}


def measure(bench: Bench) -> Iterator[Table]:
    splits = splits_of(bench.corpora["chunk"])
    chunker = Model("chunk", inputs="1").fit(splits.train)
    if not bench.quick:
        text = _detokenised(splits.dev, chunker.named(splits.dev)["word"].strings())
        yield Table("F1 by characters", list(_score_rows(chunker, splits.dev, text)))
    yield Table(
        "Time, with the chunker",
        list(_time_rows(bench, chunker, 5_000 if bench.quick else _TOKENS)),
        "The peer is spaCy's blank English pipeline with its sentencizer, which only cuts the text.",
    )
