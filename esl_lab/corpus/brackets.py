"""Nested typed spans, and the bracket column that spells them: `(S(NP*`, `*`, `*NP)S)`."""

import re

import numpy as np

from esl_lab.arrays import Ints, members_of, offsets_of
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

_TAG = re.compile(r"(?=.)((?:\([^()*]++)*+)\*?((?:[^()*]*+\))*+)")
_NAMED_CLOSER = re.compile(r"\*[^)]|\)[^)]")


def read_brackets(corpus: Corpus, name: str) -> Spans:
    """The spans in the order of their opening brackets. A closing bracket may leave its type out."""
    column = corpus[name]
    matches = [_TAG.fullmatch(tag) for tag in column.values]
    _refuse_other_tags(corpus, column, np.array([match is None for match in matches], bool)[column.codes])
    opened = [match[1].split("(")[1:] if match else [] for match in matches]
    closed = [match[2].split(")")[:-1] if match else [] for match in matches]
    by_tag = [
        [(kind, 1) for kind in o] + [(kind, -1) for kind in c] for o, c in zip(opened, closed, strict=True)
    ]
    counts = np.array([len(brackets) for brackets in by_tag], np.int64)
    brackets = members_of(offsets_of(counts), column.codes)
    tokens = np.repeat(np.arange(corpus.n_tokens), counts[column.codes])
    types = Column.from_strings([kind for tag in by_tag for kind, _ in tag]).take(brackets)
    steps = np.array([step for tag in by_tag for _, step in tag], np.int64)[brackets]
    depths = np.cumsum(steps)
    _refuse_unbalanced(corpus, tokens, steps, depths)

    # At any one depth, opening and closing brackets take turns.
    pairs = np.argsort(depths + (steps < 0), kind="stable").reshape(-1, 2)
    openers, closers = pairs[np.argsort(pairs[:, 0])].T
    is_named = np.array([bool(kind) for kind in types.values], bool)[types.codes]
    crossing = np.flatnonzero(is_named[closers] & (types.codes[openers] != types.codes[closers]))
    if len(crossing):
        first = crossing[closers[crossing].argmin()]
        opening, closing = (types.values[types.codes[side[first]]] for side in (openers, closers))
        raise EslError(
            f"{corpus.locate(tokens[closers[first]])}: '{closing})' closes '({opening}'. "
            "Spans may nest, but not cross."
        )
    return Spans(tokens[openers], tokens[closers] + 1, types.take(openers))


def _refuse_other_tags(corpus: Corpus, column: Column, is_bad: Ints) -> None:
    if is_bad.any():
        token = int(is_bad.argmax())
        hint = " For tags such as B-NP, use the chunk task, and for POS tags the pos task."
        raise EslError(
            f"{corpus.locate(token)}: {column.values[column.codes[token]]!r} is not a bracket tag such as "
            f"(S*, * or *S).{hint if is_bad.mean() > 0.5 else ''}"
        )


def _refuse_unbalanced(corpus: Corpus, tokens: Ints, steps: Ints, depths: Ints) -> None:
    sentences = np.searchsorted(corpus.offsets, tokens, side="right")
    ends_sentence = np.diff(sentences, append=-1) != 0
    faults = np.flatnonzero((depths < 0) | (ends_sentence & (depths > 0)))
    if len(faults) == 0:
        return
    fault = faults[0]
    if depths[fault] < 0:
        raise EslError(f"{corpus.locate(tokens[fault])}: a bracket closes that was never opened")
    outermost = np.flatnonzero(((depths == 1) & (steps > 0))[: fault + 1])[-1]
    raise EslError(f"{corpus.locate(tokens[outermost])}: a bracket opens that its sentence never closes")


def names_closers(column: Column) -> bool:
    """Whether the column writes `*S)`, as CoNLL-2001 does, or else `*)`."""
    return any(_NAMED_CLOSER.search(tag) for tag in column.values)


def write_brackets(spans: Spans, n_tokens: int, named_closers: bool = True) -> Column:
    """Tags for spans that do not cross. Of two with one extent, the earlier is the outer."""
    outer_first = np.lexsort((-spans.ends, spans.starts))
    inner_first = outer_first[::-1][np.argsort(spans.ends[outer_first[::-1]], kind="stable")]
    kinds, codes = spans.types.values, spans.types.codes
    tags = Column(np.zeros(n_tokens, np.int32), [""])
    tags = _appended(tags, spans.starts[outer_first], codes[outer_first], [f"({kind}" for kind in kinds])
    tags = Column(tags.codes, [f"{tag}*" for tag in tags.values])
    closers = [f"{kind})" if named_closers else ")" for kind in kinds]
    tags = _appended(tags, spans.ends[inner_first] - 1, codes[inner_first], closers)
    return tags.with_values(tags.values).take(np.arange(n_tokens))


def _appended(tags: Column, tokens: Ints, pieces: Ints, texts: list[str]) -> Column:
    """Each of the ascending tokens' tags, followed by the text of its piece."""
    codes, values = tags.codes.copy(), list(tags.values)
    turns = np.arange(len(tokens)) - np.searchsorted(tokens, tokens)
    for turn in range(turns.max(initial=-1) + 1):
        now = turns == turn
        joined, which = np.unique(
            codes[tokens[now]] * np.int64(len(texts)) + pieces[now], return_inverse=True
        )
        codes[tokens[now]] = len(values) + which
        values += [values[pair // len(texts)] + texts[pair % len(texts)] for pair in joined.tolist()]
    return Column(codes, values)
