"""A frozen encoder beside plain transformers, its cache, and the reading of word vectors."""

import os
from collections.abc import Iterator

import numpy as np

from benchmarks.inputs import Bench, first, splits_of
from benchmarks.measuring import isolated, timed
from benchmarks.pages import Row, Table
from esl_lab.corpus.table import Corpus
from esl_lab.pretrained.checkpoints import has_libraries
from esl_lab.pretrained.encoder import Encoder
from esl_lab.pretrained.settings import EncoderSettings
from esl_lab.pretrained.vector_file import read_vectors

_TITLE = "Encoding"
_NAME = "FacebookAI/roberta-base"
_N_TOKENS = 4000
_PEER_BATCH = 32
_N_WORDS, _WIDTH = 50_000, 300


def _plain_transformers(sentences: list[list[str]], n_layers: int, precision: str) -> float:
    """Seconds for padded batches of sentences in order of length, without pooling pieces or layers."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(_NAME, add_prefix_space=True)
    options = {"num_hidden_layers": n_layers, "dtype": getattr(torch, precision), "use_kernels": False}
    network = AutoModel.from_pretrained(_NAME, **options)

    def encode(ordered: list[list[str]]) -> None:
        for start in range(0, len(ordered), _PEER_BATCH):
            batch = ordered[start : start + _PEER_BATCH]
            with torch.inference_mode():
                pieces = tokeniser(batch, is_split_into_words=True, padding=True, return_tensors="pt")
                network(**pieces, output_hidden_states=True)

    encode(sentences[:1])
    return timed(lambda: encode(sorted(sentences, key=len)), passes=2)[0]


def _encoding_rows(corpus: Corpus, cache: str) -> list[Row]:
    import torch

    torch.set_num_threads(1)
    os.environ |= {"ESL_ENCODER_CACHE": cache, "ESL_ENCODER_CACHE_GB": "0"}
    encoder, word = Encoder.open(EncoderSettings(name=_NAME)), next(iter(corpus.columns))
    n_layers, precision = encoder.layers[-1], encoder.settings.precision

    def tokens_a_second(part: Corpus, passes: int = 2) -> float:
        return part.n_tokens / timed(lambda: encoder.vectors_of(part[word], part.offsets), passes)[0]

    sample = first(corpus, _N_TOKENS)
    # A whole corpus has many sentences of each length. These few lengths fill their batches as it would.
    lengths = np.diff(corpus.offsets)
    alike = first(corpus.select(np.flatnonzero(lengths == int(np.median(lengths)))), _N_TOKENS)
    tokens_a_second(first(corpus, 1))
    rows: list[Row] = []
    for label, part in {"the corpus's start": sample, "of the median length": alike}.items():
        speeds = {
            f"transformers, {own}": part.n_tokens / _plain_transformers(part.sentences(word), n_layers, own)
            for own in dict.fromkeys(["float32", precision])
        }
        os.environ["ESL_ENCODER_CACHE_GB"] = "0"
        speeds[f"ESL Lab, {precision}"] = tokens_a_second(part)
        os.environ["ESL_ENCODER_CACHE_GB"] = "1"
        speeds["ESL Lab, filling its cache"] = tokens_a_second(part, passes=1)
        speeds["ESL Lab, from its cache"] = tokens_a_second(part)
        peer = speeds[f"transformers, {precision}"]
        rows += [
            {"sentences": label, "system": name, "tokens/s": speed, "ratio": speed / peer}
            for name, speed in speeds.items()
        ]
    return rows


def _reading_rows(bench: Bench) -> list[Row]:
    import pandas as pd

    path, n_words = bench.folder / "vectors.txt", 1000 if bench.quick else _N_WORDS
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(n_words, _WIDTH)))
    table.to_csv(path, sep=" ", header=False, float_format="%.4f")
    readers = {
        "pandas.read_csv": lambda: pd.read_csv(path, sep=" ", header=None, index_col=0),
        "ESL Lab, keeping every word": lambda: read_vectors(path, n_words, set()),
        "ESL Lab, keeping a tenth": lambda: read_vectors(path, n_words // 10, set()),
    }
    speeds = {name: n_words / timed(read, bench.passes)[0] for name, read in readers.items()}
    peer = speeds["pandas.read_csv"]
    return [{"reader": name, "words/s": speed, "ratio": speed / peer} for name, speed in speeds.items()]


def measure(bench: Bench) -> Iterator[Table]:
    if bench.quick or not has_libraries():
        yield Table(_TITLE, [], "Not run: it needs the extra `encoders`, and is no part of a quick trial.")
    else:
        rows = isolated(_encoding_rows, splits_of("conll2000").train, str(bench.folder / "cache"))
        method = (
            f"{_NAME} with its default layers, on one thread, on about {_N_TOKENS:,} tokens of CoNLL-2000,\n"
            f"without loading. The peer runs as many layers, in padded batches of {_PEER_BATCH} sentences\n"
            "sorted by length, and does not pool. Each ratio is to the peer in our precision. Sentences of\n"
            "one length stand for a large corpus, whose batches are full."
        )
        yield Table(_TITLE, rows, method)
    yield Table(
        "Reading word vectors", _reading_rows(bench), f"A text file with {_WIDTH} numbers for each word."
    )
