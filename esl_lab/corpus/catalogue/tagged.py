"""Part-of-speech corpora that write each token as a word joined to its tag."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from esl_lab.arrays import Ints, offsets_of
from esl_lab.corpus.catalogue.chunks import GITHUB, NLTK_DATA
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Archive, Files
from esl_lab.corpus.table import Column, Corpus


def _words_and_tags(tokens: Column, joiner: str, clean_tag: Callable[[str], str] = str) -> dict[str, Column]:
    pairs = [value.rpartition(joiner) for value in tokens.values]
    return {
        # Two of Mac-Morpho's tokens have no word, and a column file could not hold that.
        "word": tokens.with_values([word or "_" for word, _, _ in pairs]),
        "pos": tokens.with_values([clean_tag(tag) for _, _, tag in pairs]),
    }


def _sentence_per_line(texts: Sequence[bytes]) -> tuple[Column, Ints]:
    sentences = [found for text in texts for line in text.decode().split("\n") if (found := line.split())]
    tokens = Column.from_strings([token for sentence in sentences for token in sentence])
    return tokens, offsets_of([len(sentence) for sentence in sentences])


def _by_files(
    read: Callable[[Sequence[str], str], Corpus], names: Sequence[str], test: Sequence[str]
) -> Splits:
    """Files are ordered by genre, so every tenth is for development: the last tenth would be one genre."""
    rest = [name for name in names if name not in test]
    dev = rest[9::10]
    train = [name for name in rest if name not in dev]
    return Splits(read(train, "train"), read(dev, "dev"), lambda: read(test, "test"))


_MAC_MORPHO = Archive(
    "mac_morpho.zip",
    f"{NLTK_DATA}/mac_morpho.zip",
    "30c08dc83fa1ee80d10c1aadbab7b9bf510b9fe435a8935e909f3fb16b266514",
    members=r"\w+\.txt",
)
# The files whose text is that of NILC's test set for version 1.
_MAC_MORPHO_TEST = """
    ag94fe1 ag94ma03 ag94no01 ag94ou04 br94fe1 br94jl01 br94no01 co94ab02 co94mr1 co94no01 co94se01 di94ab02
    es94no01 es94se01 fc96ma23 if94ab13 if94mr16 if94se07 il94ja04 il94ma01 ma94ja16 ma94ma01 mu94ja04
"""


def _load_mac_morpho(files: Files, fold: int) -> Splits:
    members = files.read(_MAC_MORPHO)

    def read(names: Sequence[str], part: str) -> Corpus:
        texts = [members[name].decode("latin-1").replace("\r", "").split("\n") for name in names]
        texts = [list(filter(None, lines)) for lines in texts]
        tokens = Column.from_strings([line for lines in texts for line in lines])
        columns = _words_and_tags(tokens, "_", lambda tag: tag.strip().partition("|")[0])
        stops = np.flatnonzero(columns["pos"].codes_in(dict.fromkeys(".!?", 1)) == 1)
        offsets = np.union1d(stops + 1, offsets_of([len(lines) for lines in texts]))
        return Corpus(columns, offsets, name=f"mac_morpho/{part}")

    return _by_files(read, list(members), [f"{name}.txt" for name in _MAC_MORPHO_TEST.split()])


MAC_MORPHO = Entry(
    name="mac_morpho",
    title="Mac-Morpho 1 Portuguese parts of speech",
    tasks=("pos",),
    status="exact",
    licence="CC BY 4.0",
    citation="Aluísio and others (2003), NILC's Lácio-Web project",
    split="the published 23 files for testing; every tenth of the other 86 for development",
    load=_load_mac_morpho,
    sources=(_MAC_MORPHO,),
    gold_columns=("pos",),
)

_MAC_MORPHO_V3 = Archive(
    "macmorpho-v3.tgz",
    f"{GITHUB}/brenomatos/portuguese-pos-tagging/4d7f4ffa5e469bc2ad4aaedda4670044d590720d/data/macmorpho-v3.tgz",
    "d6fca3cd42c2231155e332e5fb2c7e5cb0d4e68dad08cb1a7f5eeb1eb11d3e0e",
    members=r"macmorpho-\w+\.txt",
)


def _load_mac_morpho_v3(files: Files, fold: int) -> Splits:
    members = files.read(_MAC_MORPHO_V3)

    def read(part: str) -> Corpus:
        tokens, offsets = _sentence_per_line([members[f"macmorpho-{part}.txt"]])
        return Corpus(_words_and_tags(tokens, "_"), offsets, name=f"mac_morpho_v3/{part}")

    return Splits(read("train"), read("dev"), lambda: read("test"))


MAC_MORPHO_V3 = Entry(
    name="mac_morpho_v3",
    title="Mac-Morpho 3 Portuguese parts of speech",
    tasks=("pos",),
    status="not in the papers",
    licence="CC BY 4.0",
    citation="Aluísio and others (2003), revised by Fonseca, Rosa and Aluísio (2015)",
    split="official",
    load=_load_mac_morpho_v3,
    sources=(_MAC_MORPHO_V3,),
    gold_columns=("pos",),
)

_BROWN = Archive(
    "brown.zip",
    f"{NLTK_DATA}/brown.zip",
    "1d14e6b24a1420e00260d44b4950f8717f856446b553289cea85b98d6e358e8e",
    members=r"c[a-r]\d\d",
)


def _brown_tag(tag: str) -> str:
    """One of the published 182: without the marks of titles, headlines and cited or foreign words."""
    return "fw" if tag.startswith("fw-") else re.sub("-(tl|hl|nc)", "", tag)


def _load_brown(files: Files, fold: int) -> Splits:
    members = files.read(_BROWN)

    def read(names: Sequence[str], part: str) -> Corpus:
        tokens, offsets = _sentence_per_line([members[name] for name in names])
        return Corpus(_words_and_tags(tokens, "/", _brown_tag), offsets, name=f"brown/{part}")

    genres = [list(names) for _, names in groupby(members, key=lambda name: name[1])]
    test = [name for names in genres for name in names[len(names) - len(names) // 5 :]]
    return _by_files(read, list(members), test)


BROWN = Entry(
    name="brown",
    title="Brown English parts of speech, 182 tags",
    tasks=("pos",),
    status="other split",
    licence="Redistribution permitted; NLTK lists it as non-commercial.",
    citation="Francis and Kučera (1964, revised 1979), Brown University",
    split="the last fifth of each genre's files for testing; every tenth of the others for development",
    load=_load_brown,
    sources=(_BROWN,),
    gold_columns=("pos",),
)
