"""Lemmas and morphological features for Bosque's trees, which have none, from UD Portuguese-Bosque.

That treebank has the same text, and keeps the PALAVRAS parser's revised tags in its XPOS column. It cuts
names and other multiword units into words, and some sentences differently, so each extract is aligned whole.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from esl_lab.corpus.floresta.trees import Node, Sentence

# The kinds of tag that the shared task's files have. Others, such as `@SUBJ>` and `<first-cjt>`, name the
# word's relation or its place in the tree, and would give a parser its answers.
_INFLECTIONS = (
    "M F M/F S P S/P 1S 2S 3S 1P 2P 3P 1/3S 3S/P NOM ACC DAT PIV NOM/PIV "
    "PR PS IMPF MQP PS/MQP FUT COND IND SUBJ IMP"
)
_SECONDARY_TAGS = (
    "sam- -sam artd arti card NUM-ord quant dem poss si refl obj coll ident diff det rel interr KOMP SUP "
    "prop n kc ks prp foc hyphen meta Eg parkc-1 parkc-2 co-vfin co-fmc co-prparg co-subj co-acc co-advl "
    "co-sc co-piv co-pred co-app co-inf co-pcv co-prenom co-postnom"
)
_KEPT_TAGS = frozenset([*_INFLECTIONS.split(), *(f"<{tag}>" for tag in _SECONDARY_TAGS.split())])
_AS_IN_THE_SHARED_TASK = {"<hyphen>": "<hyfen>"}
# PALAVRAS gives each word one of these classes. An XPOS without any was lost in the conversion to UD.
_WORD_CLASSES = frozenset(
    ["N", "PROP", "ADJ", "V", "ADV", "ART", "DET", "INDP", "PERS", "NUM", "PRP", "KC", "KS", "IN"]
)
_UD_INFLECTIONS = {"Gender=Masc": "M", "Gender=Fem": "F", "Number=Sing": "S", "Number=Plur": "P"}
_NOMINALS = ("n", "prop", "adj", "num", "art", "pron-det", "pron-indp", "v-pcp")
_UNINFLECTED = ("prp", "pp", "adv", "conj-c", "conj-s", "in", "ec")
_OPENS_CONTRACTION = "<sam->"
_NO_FEATURES = "_"


class Analysis(NamedTuple):
    lemma: str
    features: str
    """As CoNLL-X writes them, such as `<artd>|F|S`."""


class _UdWord(NamedTuple):
    form: str
    lemma: str
    xpos: str
    feats: str


def analyses_of(sentences: Sequence[Sentence], documents: Mapping[str, str]) -> dict[Node, Analysis]:
    """An analysis of each token but the punctuation. `documents` has each extract's CoNLL-U text.

    A token whose PALAVRAS tags are not found gets the commonest analysis of its word and POS tag elsewhere.
    """
    by_extract: dict[str, list[Node]] = defaultdict(list)
    for sentence in sentences:
        by_extract[sentence.extract] += [token for token in sentence.tokens if not token.is_punctuation]
    aligned: dict[Node, _UdWord] = {}
    for extract, tokens in by_extract.items():
        aligned.update(_align(tokens, _words_in(documents.get(extract, ""))))

    analyses = {token: _analysis(token, word) for token, word in aligned.items() if _has_tags(word.xpos)}
    seen: dict[tuple[str, str], Counter[Analysis]] = defaultdict(Counter)
    for token, analysis in analyses.items():
        seen[_entry_of(token)][analysis] += 1
    for tokens in by_extract.values():
        for token in tokens:
            if token in analyses:
                continue
            if elsewhere := seen.get(_entry_of(token)):
                analyses[token] = elsewhere.most_common(1)[0][0]
            else:
                analyses[token] = _analysis(token, aligned.get(token) or _UdWord("", "", "", ""))
    return analyses


def _entry_of(token: Node) -> tuple[str, str]:
    # A name is its own lemma, capitals and all.
    return token.word if token.category == "prop" else token.word.lower(), token.category


def _words_in(document: str) -> list[_UdWord]:
    """Without punctuation, and without the lines of contractions, whose words follow them."""
    rows = (line.split("\t") for line in document.splitlines())
    return [
        _UdWord(row[1], row[2], row[4], row[5]) for row in rows if row[0].isdecimal() and row[3] != "PUNCT"
    ]


def _align(tokens: Sequence[Node], words: Sequence[_UdWord]) -> Iterator[tuple[Node, _UdWord]]:
    """Each token that is found among the words. A multiword unit goes by its first."""
    pieces_of = [_spelling(token.word).split("_") for token in tokens]
    pieces = [piece for own in pieces_of for piece in own]
    matcher = SequenceMatcher(None, pieces, [_spelling(word.form) for word in words], autojunk=False)
    word_at = {
        start + step: words[start_in_words + step]
        for start, start_in_words, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    start = 0
    for token, own in zip(tokens, pieces_of, strict=True):
        first, last = word_at.get(start), word_at.get(start + len(own) - 1)
        start += len(own)
        if first is not None:
            yield token, first if len(own) == 1 else _as_one_word(first, last)


def _spelling(word: str) -> str:
    """A verb keeps the hyphen before its clitic in the trees, and loses it in UD."""
    return word.lower().removesuffix("-")


def _as_one_word(first: _UdWord, last: _UdWord | None) -> _UdWord:
    """A unit opens a contraction if its last word does, as `além_de` does in "além do"."""
    tags = [tag for tag in first.xpos.split("|") if tag != _OPENS_CONTRACTION]
    if last is not None and _OPENS_CONTRACTION in last.xpos.split("|"):
        tags.insert(0, _OPENS_CONTRACTION)
    return first._replace(xpos="|".join(tags))


@cache
def _has_tags(xpos: str) -> bool:
    return not _WORD_CLASSES.isdisjoint(xpos.split("|"))


def _analysis(token: Node, word: _UdWord) -> Analysis:
    if token.category == "prop":
        lemma = token.word
    elif "_" in token.word or not word.lemma:
        lemma = _spelling(token.word)
    else:
        lemma = word.lemma
    return Analysis(lemma, _features(token.category, word.xpos, word.feats))


@cache
def _features(category: str, xpos: str, ud_features: str) -> str:
    tags = [_AS_IN_THE_SHARED_TASK.get(tag, tag) for tag in xpos.split("|") if tag in _KEPT_TAGS]
    secondary = [tag for tag in tags if tag.startswith("<")]
    inflections = [tag for tag in tags if not tag.startswith("<")]
    if category in _UNINFLECTED:
        # A unit such as `uma_vez` may start with an inflected word.
        inflections = []
    elif category in _NOMINALS and not inflections:
        inflections = [_UD_INFLECTIONS[pair] for pair in ud_features.split("|") if pair in _UD_INFLECTIONS]
    return "|".join([*secondary, *inflections]) or _NO_FEATURES
