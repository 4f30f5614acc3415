"""What depends on the language: pronouns, word lists, tags and the head rule, read from small TOML files."""

import re
import tomllib
import unicodedata
from collections import Counter
from functools import cache, cached_property
from importlib.resources import files
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from esl_lab.corpus.table import Column
from esl_lab.errors import EslError, SettingsError
from esl_lab.files import read_text
from esl_lab.validation import Section, validate

BUILT_IN = ("en", "pt", "zh", "ar")
DETERMINERS = ("definite", "indefinite", "demonstrative", "possessive")
_LEAST_COVERAGE = 0.1
_UNIVERSAL_TAGS = {"NOUN": "noun", "PROPN": "name", "PRON": "pronoun", "VERB": "verb"}

WordList = Literal[
    "definite",
    "indefinite",
    "demonstrative",
    "possessive",
    "genitive",
    "coordinating",
    "reporting",
    "linking",
    "speech",
    "title",
    "reflexive",
    "male",
    "female",
    "person",
]


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_compiles)]


class Pronoun(Section):
    forms: str
    person: Literal["1", "2", "3"] = "3"
    gender: Literal["", "male", "female", "neuter"] = ""
    number: Literal["", "singular", "plural"] = ""
    animacy: Literal["", "person", "thing"] = ""


class Language(Section):
    """With no file, a language has only the Universal Dependencies tags."""

    head: Literal["first", "last", "final"] = "last"
    """The first or last noun before any linking word, or the final noun of the whole phrase."""
    unspaced: bool = False
    ignore: Pattern = "(?!)"
    """What is cut out of every word."""
    article: Pattern = "(?!)"
    """A definite article that is written as part of its noun."""
    plural: Pattern = "(?!)"
    pronouns: dict[str, Pronoun] = Field(default_factory=dict)
    words: dict[WordList, str] = Field(default_factory=dict)
    tags: dict[Literal["noun", "name", "pronoun", "verb"], str] = Field(default_factory=dict)

    @cached_property
    def pronoun_of(self) -> dict[str, str]:
        return {form: name for name, pronoun in self.pronouns.items() for form in pronoun.forms.split()}

    @cached_property
    def lists_of(self) -> dict[str, tuple[str, ...]]:
        """The lists that each listed word is on."""
        found: dict[str, tuple[str, ...]] = {}
        for name, words in self.words.items():
            found |= {word: (*found.get(word, ()), name) for word in words.split()}
        return found

    @cached_property
    def class_of_tag(self) -> dict[str, str]:
        return _UNIVERSAL_TAGS | {tag: name for name, tags in self.tags.items() for tag in tags.split()}

    def normalised(self, words: list[str]) -> list[str]:
        text = unicodedata.normalize("NFC", "\n".join(words)).lower()
        lines = re.sub(self.ignore, "", text, flags=re.MULTILINE).split("\n")
        return lines if len(lines) == len(words) else [word.lower() for word in words]


@cache
def built_in_language(code: str) -> Language:
    text = files(__package__).joinpath("languages", f"{code}.toml").read_text(encoding="utf-8")
    return validate(Language, tomllib.loads(text))


def find_language(name: str, words: Column) -> Language:
    """A built-in language, none, or for `auto` the one whose lists cover most words."""
    if name == "auto":
        counts = np.bincount(words.codes, minlength=len(words.values)).tolist()
        covered: Counter[str] = Counter()
        for code in BUILT_IN:
            language = built_in_language(code)
            for word, count in zip(language.normalised(words.values), counts, strict=True):
                covered[code] += count * (word in language.lists_of or word in language.pronoun_of)
        ((name, most),) = covered.most_common(1)
        name = name if most >= _LEAST_COVERAGE * len(words.codes) else "none"
    return Language() if name == "none" else built_in_language(name)


def read_language(file: str | list[str]) -> Language:
    """From a path, or from a file's lines."""
    name, text = (file, read_text(file)) if isinstance(file, str) else ("language_file", "\n".join(file))
    try:
        return validate(Language, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, SettingsError) as error:
        raise EslError(f"{name}: {error}") from None
