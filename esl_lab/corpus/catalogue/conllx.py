"""The CoNLL-X Portuguese data: the shared task's files if they are supplied, and else a stand-in for them."""

import re
import warnings
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from esl_lab.arrays import Flags
from esl_lab.corpus.catalogue.chunks import FLORESTA_LICENCE
from esl_lab.corpus.catalogue.entry import Entry, Splits
from esl_lab.corpus.catalogue.floresta import FLORESTA_TREES, text_of_trees
from esl_lab.corpus.catalogue.sources import Archive, Files, MissingCorpus
from esl_lab.corpus.catalogue.treebanks import TREEBANK_GOLD_COLUMNS, UD_BOSQUE_COMMIT
from esl_lab.corpus.floresta.chunks import chunk_corpus
from esl_lab.corpus.floresta.conllx import conllx_text, shared_task_test_ids
from esl_lab.corpus.floresta.trees import read_sentences
from esl_lab.corpus.formats import parse_corpus, read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslWarning
from esl_lab.files import decode_text

_UD_DOCUMENTS = Archive(
    "ud_bosque_documents.tar.gz",
    f"https://github.com/UniversalDependencies/UD_Portuguese-Bosque/archive/{UD_BOSQUE_COMMIT}.tar.gz",
    "61d1bb9b7307407d8478379edbb463a23d371cf5aae3817f0cba8c23d9fae320",
    members=r"documents/C[FP]\d+\.conllu",
)
_OFFICIAL_FILES = (
    "portuguese_bosque_train.conll and portuguese_bosque_test.conll, from "
    "https://www.linguateca.pt/floresta/CoNLL-X/ or LDC2015T11"
)
_OFFICIAL_SIZE = (9_071, 206_678)


@lru_cache(maxsize=1)
def _derive(trees: bytes, documents: tuple[tuple[str, bytes], ...]) -> tuple[Corpus, Corpus, Flags]:
    """The dependencies, the chunks and clauses of the same tokens, and which sentences are for testing.

    Deriving them takes a few seconds, and two corpora share the work.
    """
    sentences = read_sentences(text_of_trees(trees))
    # The file CP0012.conllu holds the extract that the trees call CP12.
    by_extract = {
        re.sub(r"(?<=\D)0+", "", Path(name).stem): decode_text(data, name) for name, data in documents
    }
    treebank = parse_corpus(conllx_text(sentences, by_extract), "conllx_portuguese")
    test_ids = shared_task_test_ids()
    is_test = np.array([sentence.identifier in test_ids for sentence in sentences])
    # The text that was parsed is no file, so its line numbers would help nobody.
    return replace(treebank, lines=None), chunk_corpus(sentences, treebank.name), is_test


def _stand_in(files: Files, with_chunks: bool) -> Splits:
    if files.path is not None and not files.copies(_UD_DOCUMENTS):
        # Version 0.1.0 read a pair of files that were derived elsewhere. Any other folder is a mistake.
        if not files.find("rebuilt_train.conll*"):
            wanted = "" if with_chunks else f"{_OFFICIAL_FILES}, or "
            raise MissingCorpus(
                f"{files.path} does not hold the corpus {files.folder}. It needs {wanted}"
                f"{_UD_DOCUMENTS.name}. Name no folder, and a stand-in is derived from public sources."
            )
        message = f"the rebuilt files in {files.path} are not read. The stand-in is derived from its sources."
        warnings.warn(message, EslWarning, stacklevel=2)
        files = replace(files, path=None)
    (trees,) = files.read(FLORESTA_TREES).values()
    corpus, chunks, is_test = _derive(trees, tuple(files.read(_UD_DOCUMENTS).items()))
    if with_chunks:
        corpus = corpus.with_columns({name: chunks[name] for name in ("chunk", "clause")})
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    return Splits.cutting_dev(corpus.select(train), partial(corpus.select, test))


def _load_conllx(files: Files, fold: int) -> Splits:
    trains, tests = (files.find(f"**/portuguese_bosque_{part}.conll*") for part in ("train", "test"))
    if not trains:
        return _stand_in(files, with_chunks=False)
    if not tests:
        raise MissingCorpus(f"{trains[0]} has no test file beside it. The corpus is {_OFFICIAL_FILES}.")
    train = read_corpus(trains[0])
    # Later revisions go by the same file names.
    is_official = (len(train), train.n_tokens) == _OFFICIAL_SIZE
    return Splits.cutting_dev(train, partial(read_corpus, tests[0]), "exact" if is_official else "stand-in")


_SPLIT = "the shared task's test sentences, with the last tenth of the others for development"

CONLLX_PORTUGUESE = Entry(
    name="conllx_portuguese",
    title="CoNLL-X Portuguese dependencies",
    tasks=("parse",),
    status="stand-in",
    licence=f"{FLORESTA_LICENCE} The stand-in's lemmas and features are CC BY-SA 4.0.",
    citation="Buchholz and Marsi (2006), CoNLL-X Shared Task; Afonso, Bick, Haber and Santos (2002); "
    "Rademaker and others (2017) for the stand-in's lemmas and features",
    split=f"{_SPLIT}. The data is derived from Bosque 7.4, and is exact if you supply {_OFFICIAL_FILES}",
    load=_load_conllx,
    sources=(FLORESTA_TREES, _UD_DOCUMENTS),
    gold_columns=TREEBANK_GOLD_COLUMNS,
)

CONLLX_PORTUGUESE_CHUNKS = replace(
    CONLLX_PORTUGUESE,
    name="conllx_portuguese_chunks",
    title="CoNLL-X Portuguese dependencies as derived from Bosque 7.4, with its chunks and clauses",
    split=_SPLIT,
    load=lambda files, fold: _stand_in(files, with_chunks=True),
    gold_columns=(*TREEBANK_GOLD_COLUMNS, "chunk", "clause"),
    folder=CONLLX_PORTUGUESE.name,
    reported_as=CONLLX_PORTUGUESE.name,
)
