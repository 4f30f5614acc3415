"""Reading and writing each file format.

The same sentences, repeated up to a million tokens, are saved in each format. The peer is `pandas.read_csv`,
or `pandas.read_json` for JSON Lines, on the same file. It gives cells, and not sentences.
"""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.inputs import Bench, first, splits_of
from benchmarks.measuring import timed
from benchmarks.pages import Row, Table
from esl_lab import Corpus, read_corpus
from esl_lab.corpus.formats import render_corpus, to_table

_TOKENS = 1_000_000
_PLUS_HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"

Peer = Callable[[Path], Any]


def _repeated(name: str, n_tokens: int) -> Corpus:
    train = splits_of(name).train
    return first(Corpus.concat([train] * (n_tokens // train.n_tokens + 1)), n_tokens)


def _files(bench: Bench) -> Iterator[tuple[str, str, Peer]]:
    """Each format's name, a file's text, and the peer's way to read it."""
    cells = partial(pd.read_csv, dtype=str, keep_default_na=False)
    columns = partial(cells, header=None, quoting=csv.QUOTE_NONE)
    chunks = _repeated(bench.corpora["chunk"], 5_000 if bench.quick else _TOKENS)
    plain, table = render_corpus(chunks).replace(" ", "\t"), to_table(chunks)
    yield "plain columns", plain, partial(columns, sep="\t")
    sentences = plain.split("\n\n")[:-1]
    commented = "".join(f"# sent_id = {number}\n{own}\n\n" for number, own in enumerate(sentences))
    yield "plain columns with comments", commented, partial(columns, sep="\t", names=range(3))
    yield "CSV", table.to_csv(index=False), cells
    yield "TSV with an index", table.to_csv(sep="\t"), partial(cells, sep="\t")
    lists = pd.DataFrame({name: chunks.sentences(name) for name in chunks.columns})
    yield "JSON Lines", lists.to_json(orient="records", lines=True), partial(pd.read_json, lines=True)
    if not bench.quick:
        trees = render_corpus(_repeated(bench.corpora["parse"], _TOKENS))
        yield "CoNLL-U", trees, partial(columns, sep="\t", names=range(10))
        yield "CoNLL-U Plus", _PLUS_HEADER + trees, partial(columns, sep="\t", names=range(10))


def _row(bench: Bench, name: str, text: str, peer: Peer) -> Row:
    path = bench.folder / "reading.txt"
    path.write_text(text, encoding="utf-8")
    reading, corpus = timed(partial(read_corpus, path), bench.passes)
    writing, _ = timed(partial(render_corpus, corpus), bench.passes)
    by_peer, _ = timed(partial(peer, path), bench.passes)
    labels = {"format": name, "tokens": corpus.n_tokens}
    return labels | {
        "reading, s": reading,
        "pandas, s": by_peer,
        "ratio": reading / by_peer,
        "writing, s": writing,
    }


def measure(bench: Bench) -> Iterator[Table]:
    yield Table(
        "Reading from a file, and writing to a string", [_row(bench, *file) for file in _files(bench)]
    )
