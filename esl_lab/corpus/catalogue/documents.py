"""Corpora of whole documents, with coreference or quotations."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from esl_lab.arrays import members_of
from esl_lab.corpus.catalogue.chunks import GITHUB
from esl_lab.corpus.catalogue.entry import Entry, Splits, cross_validation
from esl_lab.corpus.catalogue.sources import Archive, Files, Source, corpus_of
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.formats.named import as_named
from esl_lab.corpus.mentions import NOTHING, Mentions
from esl_lab.corpus.quotations import Quotations, write_quotations
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import read_text

_ONTOGUM = Archive(
    "ontogum-v11.1.tar.gz",
    "https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.tar.gz",
    "83a1020d818220d4ed36f28f8ca20c552b9b95324fb882c13300cd083f649f32",
    members=r"coref/ontogum/conllu/GUM_(?!reddit)\w+\.conllu|splits\.md",
)


def _load_ontogum(files: Files, fold: int) -> Splits:
    members = files.read(_ONTOGUM)
    sections = re.split(r"\n## (\w+)", members["splits.md"].decode())
    listed = dict(zip(sections[1::2], sections[2::2], strict=True))

    def read(part: str) -> Corpus:
        paths = [f"coref/ontogum/conllu/{name}.conllu" for name in re.findall(r"\* (\w+)", listed[part])]
        return corpus_of(b"\n".join(members[path] for path in paths if path in members), f"ontogum/{part}")

    return Splits(read("train"), read("dev"), lambda: read("test"))


ONTOGUM = Entry(
    name="ontogum",
    title="OntoGUM (GUM 11.1), English coreference in the OntoNotes scheme",
    tasks=("coref",),
    status="stand-in",
    licence="annotations CC BY 4.0; texts CC BY, CC BY-SA or CC BY-NC-SA by genre",
    citation="Zhu, Pradhan and Zeldes (ACL 2021); annotated by Georgetown University students",
    split="the official one, without Reddit: 177, 30 and 30 documents",
    load=_load_ontogum,
    sources=(_ONTOGUM,),
    gold_columns=("lemma", "pos", "xpos", "feats", "head", "deprel"),
    settings={"coref": {"language": "en", "singletons": False}},
)

_LITBANK = Archive(
    "litbank.tar.gz",
    "https://github.com/dbamman/litbank/archive/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.tar.gz",
    "1135ec162d30744575f22582782cd905fca884c8fa494904f08101af5f1d8f50",
    members=r"coref/conll/[^/]+\.conll|(?:coref|quotations)/tsv/[^/]+\.ann",
)
_LITBANK_FOLDS = Archive(
    "litbank-tenfold-splits.tar.gz",
    "https://github.com/dbamman/lrec2020-coref/archive/e30de53743d36d1ea2c9e7292c69477fa332713c.tar.gz",
    "7f6d68b9031dde83abedb24e46b9a2fc02acf4e40db611e6009bbac9fb6507bc",
    members=r"litbank_tenfold_splits/\d/\w+\.ids",
)


def _standoff(data: bytes, kind: str) -> dict[str, list[str]]:
    rows = (line.split("\t") for line in data.decode().splitlines())
    return {row[1]: row[2:] for row in rows if row[0] == kind}


@lru_cache(maxsize=1)
def _whole_litbank(files: Files, folders: tuple[Path, ...]) -> tuple[Corpus, list[str]]:
    """All the books, read once for the ten folds, with each speaker's first mention marked as the author."""
    members = files.read(_LITBANK)
    books = [Path(path).stem for path in members if path.endswith(".conll")]
    corpus = corpus_of(b"\n".join(members[f"coref/conll/{book}.conll"] for book in books), "litbank")
    quotes = []
    authors: dict[tuple[int, int], int] = {}
    for book, first_sentence in zip(books, corpus.units.tolist(), strict=False):
        sentences = corpus.offsets[first_sentence:].tolist()

        def span(row: Sequence[str], sentences: list[int] = sentences) -> tuple[int, int]:
            return sentences[int(row[0])] + int(row[1]), sentences[int(row[2])] + int(row[3]) + 1

        coref, quotations = members[f"coref/tsv/{book}.ann"], members[f"quotations/tsv/{book}.ann"]
        mentions, speakers = _standoff(coref, "MENTION"), _standoff(quotations, "ATTRIB")
        named = [(span(mentions[key]), row[0]) for key, row in _standoff(coref, "COREF").items()]
        firsts = {entity: place for place, entity in sorted(named, reverse=True)}
        for key, row in _standoff(quotations, "QUOTE").items():
            quotes.append((*span(row), authors.setdefault(firsts[speakers[key][0]], len(authors))))
    marked = [(*place, number) for place, number in authors.items()]
    answers = Quotations(*(Mentions.of(*np.array(rows).T) for rows in (quotes, marked)))
    columns = {
        "word": corpus["word"],
        "coref": corpus["coref"].with_values([cell or NOTHING for cell in corpus["coref"].values]),
        "quote": write_quotations(answers, corpus.n_tokens),
    }
    return as_named(replace(corpus, columns=columns, lines=None)), books


def _load_litbank(files: Files, fold: int) -> Splits:
    corpus, books = _whole_litbank(files, tuple(files.folders))
    lists = files.read(_LITBANK_FOLDS)

    def read(part: str) -> Corpus:
        names = lists[f"litbank_tenfold_splits/{fold}/{part}.ids"].decode().split()
        chosen = np.array([books.index(name.removesuffix(".tsv")) for name in names])
        return replace(corpus.select(members_of(corpus.units, chosen)), name=f"litbank/{fold}/{part}")

    return Splits(read("train"), read("dev"), lambda: read("test"))


LITBANK = Entry(
    name="litbank",
    title="LitBank, coreference and quotations in 100 works of English fiction",
    tasks=("coref", "quote"),
    status="stand-in",
    licence="CC BY 4.0",
    citation="Bamman, Lewke and Mansoor (LREC 2020); Sims and Bamman (EMNLP 2020)",
    split="the authors' ten folds of 80, 10 and 10 documents",
    load=_load_litbank,
    sources=(_LITBANK, _LITBANK_FOLDS),
    gold_columns=("coref",),
    n_folds=10,
    settings={"coref": {"language": "en", "singletons": True}, "quote": {"language": "en"}},
)

_CORREF_PT_HOME = (
    f"{GITHUB}/NadiaSofia/Co-reference-Resolution-for-PT-and-ES/"
    "92d8a01128f08b51308433154bf5cc2bf2cb86e7/Base%20Model"
)
_CORREF_PT = tuple(
    Source(f"corref-pt-{part}.txt", f"{_CORREF_PT_HOME}/{folder}/Corref-PT.txt", sha256)
    for part, folder, sha256 in (
        ("train", "train", "e8b4237c8da0f8a60161ce5644b3ff5f8fd1f247ee1fa12e55ed4a72a7dc4548"),
        ("dev", "eval", "d7ab930fe3263d315c25f16ac55cac91deb15d78e846e837d5406c0157dd882f"),
        ("test", "test", "6ee3d1761c47688ae3696a38fd5c94fda2be51badd2d990a2482fc31f07a1079"),
    )
)
CORREF_PT = Entry(
    name="corref-pt",
    title="Corref-PT, Portuguese coreference",
    tasks=("coref",),
    status="not in the papers",
    licence="none stated; the makers ask for a citation",
    citation="Fonseca et al. (IberEval 2017)",
    split="a third party's: 110, 36 and 36 documents",
    load=lambda files, fold: Splits(
        files.corpus(_CORREF_PT[0]), files.corpus(_CORREF_PT[1]), lambda: files.corpus(_CORREF_PT[2])
    ),
    sources=_CORREF_PT,
    settings={"coref": {"language": "pt", "singletons": False}},
)

_MMC_HOME = (
    f"{GITHUB}/boyuanzheng010/mmc/a7007d1d4556a3f4347a3d7b686f71d66bd1e2d9/data_creation/data/conll_format"
)
_MMC_DEV = Source(
    "dev.chinese.v4_gold_conll",
    f"{_MMC_HOME}/mmc_zh_corrected/dev.chinese.v4_gold_conll",
    "bd7e4647b9431a1298c4c137fd6a6c755ab2f9f50767d85c2b0b7857e7c977dd",
)
_MMC_TEST = Source(
    "test-uncorrected.chinese.v4_gold_conll",
    f"{_MMC_HOME}/mmc_zh_uncorrected/test.chinese.v4_gold_conll",
    "7ee709aebdb76f12fc6d70216ac715909516cbcd2c06a77c6bbbdda8b46c092c",
)
MMC_ZH = Entry(
    name="mmc-zh",
    title="MMC-Zh, Chinese television dialogue with coreference projected from English",
    tasks=("coref",),
    status="stand-in",
    licence="none stated; the dialogue is copyrighted",
    citation="Zheng, Xia, Yarmohammadi and Van Durme (TACL 2023)",
    split="trained on the development file, less its last tenth; tested on the uncorrected test file",
    load=lambda files, fold: Splits.cutting_dev(files.corpus(_MMC_DEV), lambda: files.corpus(_MMC_TEST)),
    sources=(_MMC_DEV, _MMC_TEST),
    gold_columns=("speaker",),
    settings={"coref": {"language": "zh", "singletons": True}},
)


def _load_ontonotes(language: str, files: Files, fold: int) -> Splits:
    """Automatic parses where the copy has them, as in the shared task, with the gold files' answers."""

    def read(part: str) -> Corpus:
        gold, automatic = (
            files.find(f"**/{part}/data/{language}/annotations/**/*.v*_{kind}_conll")
            for kind in ("gold", "auto")
        )
        # A copy may hold several releases. Version 4 is the one with coreference in every document.
        gold = [path for path in gold if ".v4_" in path.name] or gold
        if not gold:
            raise files.missing()
        by_name = {path.name.partition(".")[0]: path for path in automatic}
        twins = [by_name.get(path.name.partition(".")[0], path) for path in gold]
        keys = joined(gold, part)
        if twins == gold:
            return keys
        parsed = joined(twins, part)
        if not np.array_equal(parsed.offsets, keys.offsets):
            raise EslError(f"{keys.name}: the auto_conll and gold_conll files have different sentences")
        return parsed.with_columns({"coref": keys["coref"]})

    def joined(paths: Sequence[Path], part: str) -> Corpus:
        return parse_corpus("\n".join(map(read_text, paths)), f"ontonotes/{language}/{part}")

    return Splits(read("train"), read("development"), lambda: read("test"))


def _ontonotes(code: str, language: str) -> Entry:
    return Entry(
        name=f"ontonotes_{code}",
        title=f"OntoNotes 5.0 as in CoNLL-2012, {language.title()} coreference",
        tasks=("coref",),
        status="exact",
        licence="LDC2013T19, licensed by the Linguistic Data Consortium",
        citation="Pradhan, Moschitti, Xue, Uryupina and Zhang (CoNLL 2012)",
        split="the shared task's",
        load=partial(_load_ontonotes, language),
        gold_columns=("speaker",),
        folder="ontonotes",
        supply="Get OntoNotes 5.0 from the LDC, and build the *_conll files with the CoNLL-2012 scripts, "
        f"under {{train,development,test}}/data/{language}/annotations.",
        settings={"coref": {"language": code, "singletons": False}},
    )


ONTONOTES_EN, ONTONOTES_ZH, ONTONOTES_AR = map(
    _ontonotes, ("en", "zh", "ar"), ("english", "chinese", "arabic")
)

_QUOTREES = Source(
    "quotrees-1.0-test.txt",
    f"{GITHUB}/rafael2reis/quotrees/22f933f23a559e165e74abcf164a6470b9086f67/quotrees-1.0-test.txt",
    "3cf1974800046e6a100725b17dc4b919aeaaf4536160d6dcd9ea1fff51a9059c",
)
QUOTREES = Entry(
    name="quotrees",
    title="QuoTrees 1.0 (its test part), mostly indirect quotations in Portuguese news",
    tasks=("quote",),
    status="stand-in",
    licence="none stated; published by its authors",
    citation="Rafael dos Reis Silva, QuoTrees 1.0",
    split="five folds of feeds, each with the last tenth of the rest for development",
    load=lambda files, fold: cross_validation(files.corpus(_QUOTREES), 5, fold),
    sources=(_QUOTREES,),
    n_folds=5,
    settings={"quote": {"language": "pt"}},
)


def _load_globo(files: Files, fold: int) -> Splits:
    def read(part: str) -> Corpus:
        found = files.find(f"**/corpus-globocom-{part}.txt*")
        if not found:
            raise files.missing()
        return parse_corpus(read_text(found[0]), str(found[0]))

    return Splits.cutting_dev(read("cv"), lambda: read("test"))


GLOBOQUOTES = Entry(
    name="globoquotes",
    title="GloboQuotes, quotations in Portuguese news",
    tasks=("quote",),
    status="exact",
    licence="none stated",
    citation="Fernandes, Motta and Milidiú (2011), Quotation Extraction for Portuguese",
    split="552 feeds, the last tenth of them for development, and 133 for testing",
    load=_load_globo,
    gold_columns=("ne", "coref"),
    supply="Get corpus-globocom-cv.txt and corpus-globocom-test.txt, saved as UTF-8.",
    settings={"quote": {"language": "pt"}},
)
