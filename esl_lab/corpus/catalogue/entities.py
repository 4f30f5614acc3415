"""Column files of named entities. Each is read as two columns, `word` and `entity`."""

from dataclasses import replace

from esl_lab.corpus.catalogue.chunks import GITHUB
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Files, Source, corpus_of
from esl_lab.corpus.table import Corpus

_AS_ENTITIES = {"chunk": {"preset": "entities"}}

_EMERGING = f"{GITHUB}/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603"
_WNUT17 = tuple(
    Source(name, f"{_EMERGING}/{name}", sha256)
    for name, sha256 in {
        "wnut17train.conll": "731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5",
        "emerging.dev.conll": "e053b752b8155113ca66e7db08af5f2f5f43ab993694e4774f1ec5bad42312d8",
        "emerging.test.annotated": "2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0",
    }.items()
)


def _load_wnut17(files: Files, fold: int) -> Splits:
    def read(source: Source) -> Corpus:
        # A word ends in a byte-order mark. The reader would remove it too, but with a warning.
        data = files.read(source).replace("\ufeff".encode(), b"")
        return corpus_of(data, f"{files.folder}/{source.name}", ("word", "entity"))

    train, dev, test = _WNUT17
    return Splits(read(train), read(dev), lambda: read(test))


WNUT17 = Entry(
    name="wnut17",
    title="WNUT-17 emerging English entities in social media",
    tasks=("chunk",),
    status="not in the papers",
    licence="CC BY 4.0",
    citation="Derczynski, Nichols, van Erp and Limsopatham (2017), the WNUT 2017 shared task; "
    "labelled by crowd workers, and adjudicated by the organisers",
    split="official",
    load=_load_wnut17,
    sources=_WNUT17,
    gold_columns=("entity",),
    settings=_AS_ENTITIES,
)

_UNER = f"{GITHUB}/UniversalNER/UNER_Portuguese-Bosque/f2c2ad67aed900385fbe5d655af41f439c9b3333"
_UNER_PORTUGUESE = tuple(
    Source(name, f"{_UNER}/{name}", sha256)
    for name, sha256 in {
        "pt_bosque-ud-train.iob2": "1d8762040667fc15f4ec83801e20d14d10ebea2b90c16c312f3ba03da2d1f860",
        "pt_bosque-ud-dev.iob2": "0e6cb1db280e6677e2fd4380d695039791b5cb70bb5100376166aae5690da01a",
        "pt_bosque-ud-test.iob2": "45cf232ff7677cb6f4020dad96dbf8412d1f2cca38d81164ac96ee8c03b6b09f",
    }.items()
)


def _load_uner_portuguese(files: Files, fold: int) -> Splits:
    def read(source: Source) -> Corpus:
        corpus = files.corpus(source)
        # The fifth column names the annotator of each entity, and so gives the answer away.
        return replace(corpus, columns={"word": corpus["2"], "entity": corpus["3"]})

    train, dev, test = _UNER_PORTUGUESE
    return Splits(read(train), read(dev), lambda: read(test))


UNER_PORTUGUESE = Entry(
    name="uner_portuguese",
    title="Universal NER Portuguese entities, on UD Bosque",
    tasks=("chunk",),
    status="not in the papers",
    licence="CC BY-SA 4.0",
    citation="Mayhew and others (2024), Universal NER; labelled by that project's annotators",
    split="official, which is that of UD Portuguese-Bosque",
    load=_load_uner_portuguese,
    sources=_UNER_PORTUGUESE,
    gold_columns=("entity",),
    settings=_AS_ENTITIES,
)
