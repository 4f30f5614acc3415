"""Portuguese chunks and clauses derived from Floresta's trees."""

from functools import lru_cache, partial

import numpy as np

from esl_lab.corpus.catalogue.chunks import FLORESTA_LICENCE, NLTK_DATA
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Archive, Files
from esl_lab.corpus.floresta import derive_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.files import decode_text

FLORESTA_TREES = Archive(
    "floresta.zip",
    f"{NLTK_DATA}/floresta.zip",
    "dfe28304b88e8519eba29b7245d62c14bd8a321b13438f1f888bd25d57d0160b",
    members=r"Floresta_7\.4\.ptb",
    folder="floresta",
)
_CITATION = "Afonso, Bick, Haber and Santos (2002), Floresta Sintá(c)tica"
# Of every twenty extracts, where the development and the test ones begin.
_CYCLE, _FIRST_DEV, _FIRST_TEST = 20, 14, 17


@lru_cache(maxsize=1)
def _derive(trees: bytes) -> tuple[Corpus, list[str]]:
    """Deriving takes a second, and several specs read this corpus."""
    return derive_corpus(text_of_trees(trees), "floresta")


def text_of_trees(trees: bytes) -> str:
    return decode_text(trees, FLORESTA_TREES.name, "latin-1")


def _load_floresta(files: Files, fold: int) -> Splits:
    (trees,) = files.read(FLORESTA_TREES).values()
    corpus, identifiers = _derive(trees)
    # CP12-3 is the third sentence of the twelfth extract from Público.
    turns = np.array([int(identifier[2:].partition("-")[0]) for identifier in identifiers]) % _CYCLE
    parts = np.digitize(turns, (_FIRST_DEV, _FIRST_TEST))
    train, dev, test = (np.flatnonzero(parts == part) for part in range(3))
    return Splits(corpus.select(train), corpus.select(dev), partial(corpus.select, test))


FLORESTA = Entry(
    name="floresta",
    title="Portuguese chunks and clauses, derived from Bosque 7.4's trees",
    tasks=("chunk", "clause"),
    status="stand-in",
    licence=FLORESTA_LICENCE,
    citation=f"{_CITATION}; the chunk rule follows Fernandes, dos Santos and Milidiú (2010)",
    split="ours: of every 20 newspaper extracts, 14 for training, 3 for development and 3 for testing",
    load=_load_floresta,
    sources=(FLORESTA_TREES,),
    gold_columns=("pos", "chunk", "clause"),
    # Clauses would give away where chunks end.
    settings={"chunk": {"inputs": ["word", "pos"]}},
)
