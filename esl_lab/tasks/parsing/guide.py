"""What an arc looks like in the *guide*: the rough parse in which each word has the pruner's best head.

It shows an arc-factored model what lies beyond the arc, such as a preposition's object or a rival head.
The guide may have cycles.
"""

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import kernel, signed
from esl_lab.decoders.arc_graph import ArcGraph
from esl_lab.tasks.parsing.columns import GUIDE, WINDOW
from esl_lab.tasks.parsing.rows import PUNCTUATION, Words

_PARENT, _FIRST_CHILD, _LAST_CHILD, _BEFORE, _AFTER, _OPENING_CHILD, _INNER, _OUTER, _RIVAL = range(9)
_HEAD, _MOD = range(2)
GUIDE_WORDS = {
    "guide.head.parent.tag": (_HEAD, _PARENT, WINDOW.tag),
    "guide.head.first_child.tag": (_HEAD, _OPENING_CHILD, WINDOW.tag),
    "guide.head.before.lemma": (_HEAD, _BEFORE, WINDOW.lemma),
    "guide.mod.first_child.tag": (_MOD, _OPENING_CHILD, WINDOW.tag),
    "guide.mod.first_child.lemma": (_MOD, _OPENING_CHILD, WINDOW.lemma),
    "guide.mod.last_child.lemma": (_MOD, _LAST_CHILD, WINDOW.lemma),
    "guide.mod.before.lemma": (_MOD, _BEFORE, WINDOW.lemma),
    "guide.mod.after.tag": (_MOD, _AFTER, WINDOW.tag),
    "guide.inner.tag": (_MOD, _INNER, WINDOW.tag),
    "guide.inner.lemma": (_MOD, _INNER, WINDOW.lemma),
    "guide.outer.tag": (_MOD, _OUTER, WINDOW.tag),
    "guide.rival.tag": (_MOD, _RIVAL, WINDOW.tag),
}
"""Basic features that describe a word: from which end it is reached, how, and its column of the window."""
_END, _RELATION, _COLUMN = range(3)
_GUIDE_WORDS = np.array(list(GUIDE_WORDS.values()))
LINKS = ("parent", "grandparent", "great-grandparent", "child", "sibling", "grandchild", "nephew", "other")
"""What the arc's head is to its modifier."""
MOST_CROSSINGS = 2
N_GUIDE_FEATURES = len(GUIDE_WORDS) + len(GUIDE)


@kernel
def fill_guide(words: Words, graph: ArcGraph, favourites: Ints, values: Ints) -> None:
    """Write the arcs' last columns: `GUIDE_WORDS`, and then `GuideColumns`.

    `favourites` has each word's best and second best head, or -1 for none.
    """
    windows, counts = words.windows, words.counts
    no_word, column = len(windows) - 1, values.shape[1] - N_GUIDE_FEATURES
    related = np.empty((no_word + 1, _RIVAL + 1), np.int64)
    for word in range(no_word + 1):
        for relation in range(_RIVAL + 1):
            related[word, relation] = no_word
        related[word, _PARENT] = favourites[word - 1, 0] if 0 < word < no_word else 0
    for word in range(1, no_word):
        parent, first = related[word, _PARENT], related[word, _FIRST_CHILD]
        related[word, _BEFORE] = word - 1 if first == no_word else related[first, _BEFORE]
        is_word = counts[word + 1, PUNCTUATION] == counts[word, PUNCTUATION]
        if word < parent:
            related[parent, _FIRST_CHILD] = min(related[parent, _FIRST_CHILD], word)
            if is_word:
                related[parent, _OPENING_CHILD] = min(related[parent, _OPENING_CHILD], word)
        elif is_word:
            related[parent, _LAST_CHILD] = word
    for word in range(no_word - 1, 0, -1):
        last = related[word, _LAST_CHILD]
        related[word, _AFTER] = word + 1 if last == no_word else related[last, _AFTER]

    for arc in range(len(values)):
        head, modifier = graph.heads[arc], graph.modifiers[arc]
        low, high, outward = min(head, modifier), max(head, modifier), 1 if modifier > head else -1
        inner, outer, crossings = no_word, modifier + outward, 0
        for word in range(head + outward, modifier, outward):
            parent = related[word, _PARENT]
            inner = word if parent == head else inner
            crossings += (parent < low) | (parent > high)
        while 0 < outer < no_word and related[outer, _PARENT] != head:
            outer += outward
        parent, second = related[modifier, _PARENT], signed(favourites[modifier - 1, 1])
        related[modifier, _INNER], related[modifier, _OUTER] = inner, outer if outer else no_word
        related[modifier, _RIVAL] = parent if parent != head else second if second >= 0 else no_word
        for feature in range(len(_GUIDE_WORDS)):
            end = modifier if _GUIDE_WORDS[feature, _END] == _MOD else head
            word = related[end, _GUIDE_WORDS[feature, _RELATION]]
            values[arc, column + feature] = windows[word, _GUIDE_WORDS[feature, _COLUMN]]
        grandparent, above = related[parent, _PARENT], related[head, _PARENT]
        link, two_above = 0, related[above, _PARENT]
        # The tests are in the order of `LINKS`, whose last entry stands for none of them.
        for holds in (
            parent == head,
            grandparent == head,
            related[grandparent, _PARENT] == head,
            above == modifier,
            above == parent,
            two_above == modifier,
            two_above == parent,
        ):
            if holds:
                break
            link += 1
        values[arc, column + len(_GUIDE_WORDS) + GUIDE.link] = link
        values[arc, column + len(_GUIDE_WORDS) + GUIDE.crossings] = min(crossings, MOST_CROSSINGS)
