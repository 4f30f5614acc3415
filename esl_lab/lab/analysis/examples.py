"""What the notebooks work on: real corpora where they are at hand, and synthetic ones otherwise."""

from dataclasses import replace

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.catalogue import Splits, find_entry, load_corpus
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import TREEBANK_COLUMNS, as_treebank
from esl_lab.corpus.schemes import read_spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.files import atomic_write
from esl_lab.home import esl_home
from esl_lab.lab.specs import Spec, load_spec


def is_at_hand(name: str, otherwise: str = "Skipped.") -> bool:
    """Whether a corpus needs no download. It prints which corpus is used, or how to get it.

    Parameters
    ----------
    name
        The name of a catalogued corpus.
    otherwise
        What to print first if it is not at hand.

    Examples
    --------
    >>> analysis.is_at_hand("conll2001")  # doctest: +SKIP
    """
    entry = find_entry(name)
    found = entry.whereabouts() in ("mirror", "cache")
    print(f"Using {entry.title}." if found else f"{otherwise} For {entry.title}: esl data fetch {name}")
    return found


def corpus_at_hand(name: str) -> str:
    """`name` if that corpus needs no download, and else "sample". It prints which.

    Parameters
    ----------
    name
        The name of a catalogued corpus.

    Examples
    --------
    >>> analysis.corpus_at_hand("conll2000")  # doctest: +SKIP
    """
    return name if is_at_hand(name, "Using a synthetic sample, whose scores mean nothing.") else "sample"


def treebank_at_hand(name: str) -> Splits:
    """That treebank's splits if it needs no download, and else made-up trees. It prints which.

    Parameters
    ----------
    name
        The name of a catalogued corpus.

    Examples
    --------
    >>> trees = analysis.treebank_at_hand("ud_english_ewt")  # doctest: +SKIP
    """
    if corpus_at_hand(name) == name:
        return load_corpus(name)
    return Splits(synthetic_trees(300, 0), synthetic_trees(60, 1), None, "not in the papers")


def synthetic_trees(n_sentences: int, seed: int = 0) -> Corpus:
    """The sample with made-up trees: a word depends on its chunk's last, and that on a verb."""
    chunks = synthetic_chunks(n_sentences, seed)
    spans, tokens = read_spans(chunks["chunk"], chunks.offsets), np.arange(chunks.n_tokens)
    sentences, kinds = owners_of(chunks.offsets), np.array([tag[2:] for tag in chunks["chunk"].strings()])
    verbs = spans.ends[np.array(spans.types.strings()) == "VP"] - 1
    # Every sentence of the sample has a verb group, and the first is its root.
    roots = verbs[np.searchsorted(verbs, chunks.offsets[:-1])][sentences]
    heads = np.maximum(verbs[np.maximum(np.searchsorted(verbs, tokens) - 1, 0)], roots)
    labels = np.where(kinds == "", "other", np.char.lower(kinds))
    is_inner = (kinds != "") & ~np.isin(tokens, spans.ends - 1)
    heads[is_inner] = spans.ends[np.searchsorted(spans.ends, tokens[is_inner], side="right")] - 1
    labels[is_inner], labels[tokens == roots] = "inner", "root"
    first = chunks.offsets[sentences]
    values = {
        "id": tokens - first + 1,
        "head": np.where(tokens == roots, 0, heads - first + 1),
        "deprel": labels,
    }
    columns = dict.fromkeys(TREEBANK_COLUMNS, Column(np.zeros(len(tokens), np.int32), ["_"]))
    columns |= {name: Column.from_strings(list(map(str, own))) for name, own in values.items()}
    columns |= {"word": chunks["word"], "pos": chunks["pos"]}
    return as_treebank(replace(chunks, columns=columns))


def spec_from_text(name: str, text: str) -> Spec:
    """A spec typed into a notebook. It is saved under `ESL_HOME`, where `esl run` can take it too.

    Parameters
    ----------
    name
        What to call the spec.
    text
        The spec, as YAML.

    Examples
    --------
    >>> spec = analysis.spec_from_text("mine", "{task: chunk, corpus: sample}")
    """
    path = esl_home() / "specs" / f"{name}.yaml"
    with atomic_write(path) as file:
        file.write(text.encode())
    return load_spec(path)
