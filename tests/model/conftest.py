from pathlib import Path

import pytest

from esl_lab import Model
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import parse_corpus


@pytest.fixture(scope="session")
def inputs():
    """The folder of small files as users bring them."""
    return Path(__file__).with_name("inputs")


@pytest.fixture(scope="session")
def laid_out():
    """`laid_out("{pos} {word}")` is the text of synthetic sentences with each token's line in that form."""

    def text(line, n_sentences=60, seed=1):
        corpus, lines = synthetic_chunks(n_sentences, seed), []
        sentences = zip(*map(corpus.sentences, ("word", "pos", "chunk")), strict=True)
        for sentence, columns in enumerate(sentences, start=1):
            for token, (word, pos, chunk) in enumerate(zip(*columns, strict=True), start=1):
                values = {"word": word, "pos": pos, "chunk": chunk, "sentence": sentence, "token": token}
                others = {"row": len(lines), "start": 7 * len(lines), "coarse": "X" + pos[0].lower()}
                lines.append(line.format(**values, **others, code=sum(map(ord, chunk)), stem=word[:4]))
            lines.append("")
        return "\n".join(lines) + "\n"

    return text


@pytest.fixture(scope="session")
def chunker(laid_out):
    train = parse_corpus(laid_out("{word} {pos} {chunk}", 300, 0))
    return Model("chunk", features="basic", learner={"epochs": 2}).fit(train)
