"""Portuguese chunks and clauses derived from Floresta's trees, alone and beside its dependencies."""

from functools import lru_cache, partial

import numpy as np

from esl_lab.corpus.catalogue.chunks import FLORESTA_LICENCE, NLTK_DATA
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.sources import Archive, Files, Source
from esl_lab.corpus.catalogue.treebanks import CONLLX_PORTUGUESE, REBUILT_TEST, REBUILT_TRAIN
from esl_lab.corpus.floresta import derive_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.files import decode_text

_TREES = Archive(
    "floresta.zip",
    f"{NLTK_DATA}/floresta.zip",
    "dfe28304b88e8519eba29b7245d62c14bd8a321b13438f1f888bd25d57d0160b",
    members=r"Floresta_7\.4\.ptb",
)
_CITATION = "Afonso, Bick, Haber and Santos (2002), Floresta Sintá(c)tica"
# Of every twenty extracts, where the development and the test ones begin.
_CYCLE, _FIRST_DEV, _FIRST_TEST = 20, 14, 17


def _derive(files: Files) -> tuple[Corpus, list[str]]:
    (trees,) = files.read(_TREES).values()
    return _derive_from(trees)


@lru_cache(maxsize=1)
def _derive_from(trees: bytes) -> tuple[Corpus, list[str]]:
    """Two corpora come from these trees, and deriving them takes a second."""
    return derive_corpus(decode_text(trees, _TREES.name, "latin-1"), "floresta")


def _load_floresta(files: Files, fold: int) -> Splits:
    corpus, identifiers = _derive(files)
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
    sources=(_TREES,),
    gold_columns=("pos", "chunk", "clause"),
    # Clauses would give away where chunks end.
    settings={"chunk": {"inputs": ["word", "pos"]}},
)

_TRAIN_IDS = Source(
    "rebuilt_train.ids", None, "28fb1dbf5c8eb0039c04162b899e720ab188d397c3ab358e14c693ab5f34b854"
)
_TEST_IDS = Source(
    "rebuilt_test.ids", None, "412cf5ff151dd60cb250f92d58096369d12594d4cf93e8a6226dd5507d92e903"
)


def _load_with_dependencies(files: Files, fold: int) -> Splits:
    derived, identifiers = _derive(files if files.copies(_TREES) else FLORESTA.files())
    # Two identifiers are used twice, for sentences of different lengths.
    numbers = {
        key: number for number, key in enumerate(zip(identifiers, np.diff(derived.offsets), strict=True))
    }

    def part(treebank: Source, ids: Source) -> Corpus:
        corpus = files.corpus(treebank)
        keys = zip(files.read(ids).decode().split(), np.diff(corpus.offsets), strict=True)
        same = derived.select([numbers[key] for key in keys])
        return corpus.with_columns({name: same[name] for name in ("chunk", "clause")})

    return Splits.cutting_dev(part(REBUILT_TRAIN, _TRAIN_IDS), partial(part, REBUILT_TEST, _TEST_IDS))


CONLLX_PORTUGUESE_CHUNKS = Entry(
    name="conllx_portuguese_chunks",
    title="CoNLL-X Portuguese dependencies as rebuilt from Bosque 7.4, with its chunks and clauses",
    tasks=("parse",),
    status="stand-in",
    licence=FLORESTA_LICENCE,
    citation=CONLLX_PORTUGUESE.citation,
    split=CONLLX_PORTUGUESE.split,
    load=_load_with_dependencies,
    gold_columns=(*CONLLX_PORTUGUESE.gold_columns, "chunk", "clause"),
    folder=CONLLX_PORTUGUESE.name,
    reported_as=CONLLX_PORTUGUESE.name,
    supply="It needs rebuilt_train.conll, rebuilt_test.conll and their .ids files, which have no address.",
)
