"""The columns of the parser's rows, each declared once.

`features.py` describes a column, and `rows.py` or `guide.py` fills it, both by its name here. So a new basic
feature is a field in one of these classes, a `BasicFeature` and a line in a kernel.

| family | its row, from left to right |
| --- | --- |
| arcs | a window for each of `ArcWords`, counts between them, `ArcColumns`, `ArcSets`, the guide's columns |
| siblings | a window for each of `SiblingWords`, counts between the last two, `SiblingColumns` |
| grandparents | a window for each of `GrandparentWords`, `GrandparentColumns` |
| relations | an arc's row without the guide, a window for each of `Relatives`, `RelationColumns` |

With a dense block, the rows of arcs and of relations end in a vector for each of `ArcWords`.
"""

from typing import Generic, NamedTuple, TypeVar

from esl_lab.features.rows import column_numbers

T = TypeVar("T")


class WindowStart(NamedTuple, Generic[T]):
    """The first columns of every word's window."""

    tag: T
    lemma: T


class ArcWords(NamedTuple):
    head: int
    mod: int


class ArcColumns(NamedTuple, Generic[T]):
    like_head: T
    """How many words between the ends have the head's tag."""
    like_mod: T
    direction: T
    distance: T
    agreement: T
    unpaired: T
    """The sorts of punctuation that there is an odd number of between the ends."""
    likeness: T
    """Whether the ends have the same tag, lemma and morphology."""


class ArcSets(NamedTuple, Generic[T]):
    """The set-valued features, which the pruner does without."""

    head_morph: T
    mod_morph: T
    between_tags: T


class GuideColumns(NamedTuple, Generic[T]):
    """They follow the columns of `guide.GUIDE_WORDS`."""

    link: T
    crossings: T


class SiblingWords(NamedTuple):
    head: int
    sibling: int
    mod: int


class SiblingColumns(NamedTuple, Generic[T]):
    direction: T
    distance: T
    gap: T
    """The distance from the sibling to the modifier."""
    agreement: T


class GrandparentWords(NamedTuple):
    grandparent: int
    head: int
    mod: int


class GrandparentColumns(NamedTuple, Generic[T]):
    order: T
    distance: T
    head_distance: T
    """The distance from the grandparent to the head."""
    agreement: T


class Relatives(NamedTuple):
    """The relatives of an arc's modifier in a whole tree. `previous` and `next` are its siblings."""

    grandparent: int
    previous: int
    next: int
    first_child: int
    last_child: int


class RelationColumns(NamedTuple, Generic[T]):
    earlier_alike: T
    """How many earlier siblings have the modifier's tag."""
    head_children: T
    mod_children: T


WINDOW: WindowStart[int] = column_numbers(WindowStart)
ARC_WORDS: ArcWords = column_numbers(ArcWords)
ARC: ArcColumns[int] = column_numbers(ArcColumns)
ARC_SETS: ArcSets[int] = column_numbers(ArcSets)
GUIDE: GuideColumns[int] = column_numbers(GuideColumns)
SIBLING_WORDS: SiblingWords = column_numbers(SiblingWords)
SIBLING: SiblingColumns[int] = column_numbers(SiblingColumns)
GRANDPARENT_WORDS: GrandparentWords = column_numbers(GrandparentWords)
GRANDPARENT: GrandparentColumns[int] = column_numbers(GrandparentColumns)
RELATIVES: Relatives = column_numbers(Relatives)
RELATION: RelationColumns[int] = column_numbers(RelationColumns)
