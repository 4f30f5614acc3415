"""Named corpora: where each comes from, how it is split, and how it relates to the papers' data."""

from importlib import import_module

from esl_lab.corpus.catalogue.entry import Entry, Splits, cross_validation
from esl_lab.corpus.catalogue.sources import Archive, Files, MissingCorpus, Source
from esl_lab.errors import SettingsError, suggestion
from esl_lab.files import PathLike

__all__ = [
    "CORPORA",
    "Archive",
    "Entry",
    "Files",
    "MissingCorpus",
    "Source",
    "Splits",
    "cross_validation",
    "find_entry",
    "load_corpus",
]

# Each name's module in this package, and its `Entry` there.
CORPORA = {
    "sample": "sample:SAMPLE",
    "sample_entities": "sample_entities:SAMPLE_ENTITIES",
    "conll2000": "chunks:CONLL2000",
    "bosque_chunks": "chunks:BOSQUE_CHUNKS",
    "floresta": "floresta:FLORESTA",
    "conll2001": "chunks:CONLL2001",
    "wnut17": "entities:WNUT17",
    "uner_portuguese": "entities:UNER_PORTUGUESE",
    "mac_morpho": "tagged:MAC_MORPHO",
    "mac_morpho_v3": "tagged:MAC_MORPHO_V3",
    "brown": "tagged:BROWN",
    "conllx_portuguese": "conllx:CONLLX_PORTUGUESE",
    "conllx_portuguese_chunks": "conllx:CONLLX_PORTUGUESE_CHUNKS",
    "ud_portuguese_bosque": "treebanks:UD_PORTUGUESE_BOSQUE",
    "ud_english_ewt": "treebanks:UD_ENGLISH_EWT",
    "ontogum": "documents:ONTOGUM",
    "litbank": "documents:LITBANK",
    "corref-pt": "documents:CORREF_PT",
    "mmc-zh": "documents:MMC_ZH",
    "ontonotes_en": "documents:ONTONOTES_EN",
    "ontonotes_zh": "documents:ONTONOTES_ZH",
    "ontonotes_ar": "documents:ONTONOTES_AR",
    "quotrees": "documents:QUOTREES",
    "globoquotes": "documents:GLOBOQUOTES",
}


def find_entry(name: str) -> Entry:
    if name not in CORPORA:
        raise SettingsError("corpus", f"unknown corpus {name!r}. {suggestion(name, CORPORA)}")
    module, _, attribute = CORPORA[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def load_corpus(name: str, path: PathLike | None = None, fold: int = 0) -> Splits:
    """A catalogued corpus, with the attributes `train`, `dev` and `test`. It is downloaded if need be.

    Parameters
    ----------
    name
        A name from `esl data list`.
    path
        The folder that holds your copy. By default, the mirror and the cache are tried.
    fold
        Which fold to take, if the corpus has folds of its own.

    Examples
    --------
    >>> splits = load_corpus("sample")
    >>> len(splits.train), len(splits.dev), len(splits.test)
    (1500, 400, 600)
    """
    return find_entry(name).splits(path, fold)
