"""Column files of chunks and clauses."""

from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Archive, Files, Source, corpus_of
from esl_lab.corpus.table import Corpus

GITHUB = "https://raw.githubusercontent.com"
NLTK_DATA = f"{GITHUB}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"
FLORESTA_LICENCE = (
    "None stated. Linguateca calls Floresta publicly available; NLTK lists it as non-commercial."
)

_CHUNK_COLUMNS = ("word", "pos", "chunk")
_CONLL_LICENCE = "None stated. The organisers distribute it openly; the text is the Penn Treebank's."

_CONLL2000 = Archive(
    "conll2000.zip",
    f"{NLTK_DATA}/conll2000.zip",
    "4d6a7480dfd40876c6c701609502431820e34a457cc1f3fe39aba5da26d5e233",
    members=r"(?:train|test)\.txt",
)


def _load_conll2000(files: Files, fold: int) -> Splits:
    members = files.read(_CONLL2000)

    def part(name: str) -> Corpus:
        return corpus_of(members[name], f"conll2000/{name}", _CHUNK_COLUMNS)

    return Splits.cutting_dev(part("train.txt"), lambda: part("test.txt"))


CONLL2000 = Entry(
    name="conll2000",
    title="CoNLL-2000 English chunks",
    tasks=("chunk",),
    status="exact",
    licence=_CONLL_LICENCE,
    citation="Tjong Kim Sang and Buchholz (2000), Introduction to the CoNLL-2000 Shared Task: Chunking",
    split="WSJ sections 15 to 18, whose last tenth is for development; section 20 for testing",
    load=_load_conll2000,
    sources=(_CONLL2000,),
    gold_columns=("chunk",),
)

_CLAUSES = f"{GITHUB}/geraltofrivia/Sentence_Simplifier/0307e9aa5792f2cfd8450b0f6952a1fc32cee2e7/clauses/data"
_CONLL2001 = tuple(
    Source(name, f"{_CLAUSES}/{name}", sha256)
    for name, sha256 in {
        "train3": "0562f1b81407003f823920a96440f49620aefc076c15e09e884e91cccaeb25a0",
        "testa3": "1d19706069418369c47e7c06dd0b92be3c72991b7b76d47e2bbf2b980500005d",
        "testb3": "1a10ac8e7aeed34a0ed76270447886fe3f254dff12e8bc6c3c44aea97696df41",
    }.items()
)


def _load_conll2001(files: Files, fold: int) -> Splits:
    train, dev, test = _CONLL2001
    columns = (*_CHUNK_COLUMNS, "clause")
    return Splits(
        files.corpus(train, columns), files.corpus(dev, columns), lambda: files.corpus(test, columns)
    )


CONLL2001 = Entry(
    name="conll2001",
    title="CoNLL-2001 English clauses",
    tasks=("clause",),
    status="exact",
    licence=_CONLL_LICENCE,
    citation="Tjong Kim Sang and Déjean (2001), Introduction to the CoNLL-2001 Shared Task",
    split="WSJ sections 15 to 18; section 20 for development; section 21, as corrected in 2003, for testing",
    load=_load_conll2001,
    sources=_CONLL2001,
    gold_columns=("clause",),
)

_NLPPORT = f"{GITHUB}/rikarudo/NLPPORT/610cea066118b1426f12f51c2053735fb165b111/external/bosque/chunker"
_BOSQUE = tuple(
    Source(name, f"{_NLPPORT}/{name}", sha256)
    for name, sha256 in {
        "bosque-chunk.train": "4248956e106a3df91ee94ccecea638aa02fbc440e561f396d9d8b0eddc86821e",
        "bosque-chunk.test": "118e74b94df8c994df1ef764a27d5d5cb6f04f56f0584c616b65abac752407fa",
    }.items()
)


def _load_bosque(files: Files, fold: int) -> Splits:
    train, test = _BOSQUE
    return Splits.cutting_dev(files.corpus(train, _CHUNK_COLUMNS), lambda: files.corpus(test, _CHUNK_COLUMNS))


BOSQUE_CHUNKS = Entry(
    name="bosque_chunks",
    title="Bosque Portuguese chunks, as NLPPORT derives them",
    tasks=("chunk",),
    status="stand-in",
    licence=FLORESTA_LICENCE,
    citation="Afonso, Bick, Haber and Santos (2002), Floresta Sintá(c)tica; Rodrigues, NLPPORT",
    split="NLPPORT's, with the last tenth of its training file for development",
    load=_load_bosque,
    sources=_BOSQUE,
    gold_columns=("pos", "chunk"),
)
