"""Treebanks of Universal Dependencies."""

from collections.abc import Callable
from functools import partial

from esl_lab.corpus.catalogue.chunks import GITHUB
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Files, Source

TREEBANK_GOLD_COLUMNS = ("lemma", "pos", "xpos", "feats", "head", "deprel", "deps")


def _ud_sources(repository: str, stem: str, **checksums: str) -> tuple[Source, ...]:
    names = {f"{stem}-ud-{part}.conllu": sha256 for part, sha256 in checksums.items()}
    return tuple(
        Source(name, f"{GITHUB}/UniversalDependencies/{repository}/{name}", sha256)
        for name, sha256 in names.items()
    )


def _ud_loader(train: Source, dev: Source, test: Source) -> Callable[[Files, int], Splits]:
    return lambda files, fold: Splits(files.corpus(train), files.corpus(dev), partial(files.corpus, test))


UD_BOSQUE_COMMIT = "4f136acb02344e4f2f5e3d3e9ecc70aab61db62d"
_BOSQUE = _ud_sources(
    f"UD_Portuguese-Bosque/{UD_BOSQUE_COMMIT}",
    "pt_bosque",
    train="b56d7124af821e2968302c38298904ec67af342304a33ae8a9dc4fa57df89648",
    dev="f8a67abae12fbab85a3995204a6459d1958c11065062d4ea5349d6b914e78f81",
    test="9a824650b7a02cf411f6e09b39e8fb423c85e1a5fb3a55b87e7f4c0c2ea5b3bb",
)
UD_PORTUGUESE_BOSQUE = Entry(
    name="ud_portuguese_bosque",
    title="UD Portuguese-Bosque 2.16",
    tasks=("parse", "pos", "lemma"),
    status="stand-in",
    licence="CC BY-SA 4.0",
    citation="Rademaker, Freitas, Bick, Chalub, Real, de Paiva and others (2017), from Floresta Sintá(c)tica",
    split="official",
    load=_ud_loader(*_BOSQUE),
    sources=_BOSQUE,
    gold_columns=TREEBANK_GOLD_COLUMNS,
)

_EWT = _ud_sources(
    "UD_English-EWT/4c89b5833a70aa5ed3a00bad2f23f57992cc7df8",
    "en_ewt",
    train="3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
    dev="531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
    test="e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
)
UD_ENGLISH_EWT = Entry(
    name="ud_english_ewt",
    title="UD English-EWT 2.16",
    tasks=("parse", "pos", "lemma"),
    status="not in the papers",
    licence="Annotations CC BY-SA 4.0; parts of the text belong to their authors.",
    citation="Silveira, Dozat, de Marneffe, Manning, Schneider and others (2014 onwards)",
    split="official",
    load=_ud_loader(*_EWT),
    sources=_EWT,
    gold_columns=TREEBANK_GOLD_COLUMNS,
)
