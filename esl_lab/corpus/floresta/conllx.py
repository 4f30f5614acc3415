"""A stand-in for the CoNLL-X Portuguese data, which came from an earlier release of the same trees."""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

from esl_lab.corpus.floresta.dependencies import dependencies_of
from esl_lab.corpus.floresta.morphology import Analysis, analyses_of
from esl_lab.corpus.floresta.trees import Node, Sentence

# The trees cannot hold parentheses, and so write them as braces.
_PARENTHESES = str.maketrans("{}", "()")


def conllx_text(sentences: Sequence[Sentence], ud_documents: Mapping[str, str]) -> str:
    """The sentences in the shared task's ten columns. `ud_documents` has each extract's CoNLL-U text."""
    analyses = analyses_of(sentences, ud_documents)
    return "".join("".join(_lines_of(sentence, analyses)) + "\n" for sentence in sentences)


def shared_task_test_ids() -> frozenset[str]:
    lines = files(__package__).joinpath("conllx_test_ids.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(identifier for line in lines if not line.startswith("#") for identifier in line.split())


def _lines_of(sentence: Sentence, analyses: Mapping[Node, Analysis]) -> Iterator[str]:
    rows = zip(sentence.tokens, _words_of(sentence), dependencies_of(sentence), strict=True)
    for number, (token, word, (head, relation)) in enumerate(rows, start=1):
        if token.is_punctuation:
            tag, lemma, features = "punc", word, "_"
        else:
            tag, (lemma, features) = token.category, analyses[token]
        # A lemma that repeats the word is spelt as the word is.
        lemma = word if lemma == token.word else lemma
        coarse_tag = tag.partition("-")[0]
        yield f"{number}\t{word}\t{lemma}\t{coarse_tag}\t{tag}\t{features}\t{head}\t{relation}\t_\t_\n"


def _words_of(sentence: Sentence) -> list[str]:
    """The words as they were printed. The trees write every colon as a semicolon, and the text does not."""
    words = [token.word.translate(_PARENTHESES) for token in sentence.tokens]
    if not any(";" in word for word in words):
        return words
    signs = iter(re.findall("[:;]", sentence.text))
    return [re.sub(";", lambda _: next(signs, ";"), word) for word in words]
