"""Columns derived from a corpus's inputs, which show a sentence's skeleton and skip the rest of its words."""

from collections.abc import Mapping, Sequence

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.schemes import OUTSIDE, checked_tags, read_spans
from esl_lab.corpus.spelling import recognise_spelling
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

SKIP = "_"
DERIVED = ("markers", "units", "heads", "verbs", "spans")

Markers = Mapping[str, Sequence[Mapping[str, str]]]
"""Each marker's rules. A rule lists, for some columns, the values that a word must have, in any case."""

_IN_VERB_GROUP = "B-VP I-VP E-VP S-VP"
VERB_MARKERS = ("finite", "infinitive", "gerund", "participle")
# For the Penn Treebank's tags, Floresta's and Universal Dependencies'. The first rule that fits wins.
DEFAULT_MARKERS: dict[str, list[dict[str, str]]] = {
    "that": [{"word": "that que", "pos": "IN conj-s SCONJ"}],
    "subordinator": [{"pos": "conj-s SCONJ"}, {"chunk": "B-SBAR S-SBAR"}],
    "relative": [{"pos": "WDT WP WP$ WRB pron-indp"}],
    "finite": [{"pos": "VBD VBZ VBP MD v-fin VERB AUX"}],
    "infinitive": [{"pos": "TO VB v-inf", "chunk": _IN_VERB_GROUP}],
    "gerund": [{"pos": "VBG v-ger", "chunk": _IN_VERB_GROUP}],
    "participle": [{"pos": "VBN v-pcp", "chunk": _IN_VERB_GROUP}],
    "comma": [{"word": ",", "chunk": "O"}, {"pos": ",", "chunk": "O"}],
    "conjunction": [{"pos": "CC conj-c CCONJ", "chunk": "O"}],
    "quote": [{"word": "`` '' \" « » »\" “ ”"}],
    "dash": [{"word": ": ; -- — –"}],
    "bracket": [{"word": "( ) { } [ ] -LRB- -RRB- -LCB- -RCB-"}],
    "stop": [{"word": ". ? !"}],
}


def _is_among(column: Column, values: str) -> Flags:
    wanted = set(values.lower().split())
    return np.array([value.lower() in wanted for value in column.values], bool)[column.codes]


def _match(columns: Mapping[str, Column], markers: Markers, n_tokens: int) -> Ints:
    """Each word's marker, counted from 1, or 0. Of a rule's columns, only the first must exist."""
    found = np.zeros(n_tokens, np.int32)
    for number, rules in reversed(list(enumerate(markers.values(), start=1))):
        for rule in rules:
            if next(iter(rule), None) in columns:
                tests = [_is_among(columns[name], values) for name, values in rule.items() if name in columns]
                found[np.logical_and.reduce(tests)] = number
    return found


def _only_at(tokens: Ints, column: Column, n_tokens: int) -> Column:
    codes = np.zeros(n_tokens, np.int32)
    codes[tokens] = column.codes + 1
    return Column(codes, []).with_values([SKIP, *column.values])


def readable_inputs(train: Corpus, inputs: Sequence[str]) -> list[str]:
    """The inputs to derive from. A plain file's third column is called `chunk` whatever it holds."""
    if "chunk" in inputs[1:]:
        others = [name for name in inputs if name != "chunk"]
        try:
            checked_tags(train, "chunk")
        except EslError:
            return others
        if recognise_spelling(train["chunk"]).bare:
            return others
    return list(inputs)


def derive_columns(corpus: Corpus, inputs: Sequence[str], markers: Markers) -> dict[str, Column]:
    """The `DERIVED` columns. A unit is a chunk of the `chunk` input, or any word outside one.

    - markers: the first marker in each unit;
    - units: each unit's marker, or else its chunk type, or else its tag;
    - heads: each unit's last word;
    - verbs: the same, for units with one of the `VERB_MARKERS`;
    - spans: nothing, so that a stream of it holds only the spans that the search has built.
    """
    n_tokens = corpus.n_tokens
    word = corpus[inputs[0]]
    word = word.with_values([value.lower() for value in word.values])
    columns = {name: checked_tags(corpus, name) if name == "chunk" else corpus[name] for name in inputs[1:]}
    columns["word"] = word
    if "xpos" in columns:
        columns.setdefault("pos", columns["xpos"])
    tags = columns.get("pos", word)
    chunks = read_spans(columns.get("chunk", Column(np.zeros(n_tokens, np.int32), [OUTSIDE])), corpus.offsets)
    # Counts the chunks that each word is inside of, but not first in.
    steps = np.bincount(chunks.starts + 1, minlength=n_tokens + 1) - np.bincount(
        chunks.ends, minlength=n_tokens + 1
    )
    starts_unit = np.cumsum(steps)[:-1] == 0
    firsts, unit_of = np.flatnonzero(starts_unit), np.cumsum(starts_unit) - 1
    lasts = np.append(firsts, n_tokens)[1:] - 1

    matched = _match(columns, markers, n_tokens)
    marked = np.flatnonzero(matched)
    marked = marked[np.diff(unit_of[marked], prepend=-1) > 0]
    names = Column(matched[marked] - 1, list(markers))
    kinds = tags.codes[firsts]
    kinds[unit_of[chunks.starts]] = len(tags.values) + chunks.types.codes
    kinds[unit_of[marked]] = len(tags.values) + len(chunks.types.values) + names.codes
    units = Column(kinds, [*tags.values, *chunks.types.values, *markers])
    verbs = unit_of[marked[np.array([name in VERB_MARKERS for name in markers], bool)[names.codes]]]
    return {
        "markers": _only_at(firsts[unit_of[marked]], names, n_tokens),
        "units": _only_at(firsts, units.take(np.arange(len(firsts))), n_tokens),
        "heads": _only_at(firsts, word.take(lasts), n_tokens),
        "verbs": _only_at(firsts[verbs], word.take(lasts[verbs]), n_tokens),
        "spans": Column(np.zeros(n_tokens, np.int32), [SKIP]),
    }
