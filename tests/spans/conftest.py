import random

import pytest

from esl_lab.corpus.formats import parse_corpus


def _noun_phrase(rng, depth):
    rows = [["the", "DT", "B-NP", "(NP", ""], [rng.choice(["dog", "cat", "bird"]), "NN", "I-NP", "", ""]]
    if depth < 2 and rng.random() < 0.3:
        relative = [["which", "WDT", "B-NP", "(S", ""], *_verb_phrase(rng, depth + 1)]
        relative[-1][4] += "S)"
        rows += relative
    rows[-1][4] += "NP)"
    return rows


def _verb_phrase(rng, depth):
    if depth < 2 and rng.random() < 0.3:
        return [["said", "VBD", "B-VP", "", ""], ["that", "IN", "B-SBAR", "", ""], *_clause(rng, depth + 1)]
    return [["slept", "VBD", "B-VP", "", ""]]


def _clause(rng, depth):
    rows = _noun_phrase(rng, depth) + _verb_phrase(rng, depth)
    rows[0][3] = "(S" + rows[0][3]
    rows[-1][4] += "S)"
    return rows


@pytest.fixture(scope="session")
def toy_text():
    """Word, POS, chunk and nested clauses and noun phrases, from a grammar without ambiguity."""

    def text(n_sentences, seed):
        rng = random.Random(seed)
        sentences = [_clause(rng, 0) for _ in range(n_sentences)]
        return "".join(
            "".join(f"{word} {pos} {chunk} {opens}*{closes}\n" for word, pos, chunk, opens, closes in rows)
            + "\n"
            for rows in sentences
        )

    return text


@pytest.fixture(scope="session")
def toy(toy_text):
    """Training and held-out corpora."""
    return parse_corpus(toy_text(300, 0), "train"), parse_corpus(toy_text(60, 1), "held out")
