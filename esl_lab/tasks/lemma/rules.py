"""Edit rules, which turn a word into its lemma by changing its start, its end and its case.

`Gemacht` becomes `machen` by the start edit `-ge`, the end edit `-t +en`, and the case `lower`.
"""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

# Treebanks write Arabic and Hebrew vowels, and the joints of Finnish compounds, in lemmas but not in words.
_ONLY_IN_LEMMAS = re.compile(r"[\u05b0-\u05bc\u05c1\u05c2\u064b-\u0652\u0670]|(?<=\w)#(?=\w)")
# The search for a stem inside a word takes quadratic time, and so long a token is no inflected word.
_LONGEST_SEARCHED = 60

JOINT = "#"
CASES = ("lower", "title", "upper", "mixed", "compound")
"""How a word or a lemma is written. A compound is in lower case, with joints."""
LOWER, TITLE, UPPER, MIXED, COMPOUND = range(len(CASES))


class Edit(NamedTuple):
    """What is cut from one end of a word, and what is added there."""

    cut: str
    added: str

    def __str__(self) -> str:
        return (f"-{self.cut}" if self.cut else "") + (f"+{self.added}" if self.added else "") or "none"


NO_EDIT = Edit("", "")


def bare(word: str) -> str:
    """The form that edits work on: in lower case, and without the marks that only lemmas have."""
    if word.isascii() and JOINT not in word:
        return word.lower()
    # Python would lower the Turkish dotted capital to two characters.
    lower = word.replace("İ", "i").lower()
    return _ONLY_IN_LEMMAS.sub("", lower) or lower


def edits_between(form: str, lemma: str) -> tuple[Edit, Edit]:
    """The start edit and the end edit that turn one bare form into another."""
    if form == lemma:
        return NO_EDIT, NO_EDIT
    in_form, in_lemma, size = 0, 0, len(commonprefix([form, lemma]))  # noqa: RUF071
    # An end edit is preferred, as that of `Häuser` to `Haus` also serves `Rathäuser`.
    if size + 2 <= min(len(form), len(lemma)) and max(len(form), len(lemma)) <= _LONGEST_SEARCHED:
        longest = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
        if longest.size >= size + 2:
            in_form, in_lemma, size = longest
    return Edit(form[:in_form], lemma[:in_lemma]), Edit(form[in_form + size :], lemma[in_lemma + size :])


def edited(word: str, start: Edit, end: Edit) -> str:
    """The word after both edits. The letters between them keep their case."""
    return start.added + word[len(start.cut) : len(word) - len(end.cut)] + end.added


def case_of(word: str) -> int:
    if word == word.lower():
        return COMPOUND if JOINT in word[1:-1] else LOWER
    if word[1:] == word[1:].lower():
        return TITLE
    return UPPER if word == word.upper() else MIXED


def new_lemma(word: str, start: Edit, end: Edit, case: int, last_part: int) -> str:
    """The lemma that a rule gives. A compound gets a joint before its `last_part` letters."""
    form = bare(word)
    if case == case_of(word) and start == NO_EDIT and (len(word) == len(form) or end == NO_EDIT):
        return edited(word, start, end)
    # A word that is not edited keeps any marks that its bare form lacks, such as the `#` of an address.
    lemma = word.lower() if start == end == NO_EDIT and len(word) > len(form) else edited(form, start, end)
    if case == COMPOUND:
        return lemma[:-last_part] + JOINT + lemma[-last_part:]
    return lemma.capitalize() if case == TITLE else lemma.upper() if case == UPPER else lemma
