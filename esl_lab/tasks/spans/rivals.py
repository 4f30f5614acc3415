"""A recognizer's decisions in one sentence, each against the best that it could have done otherwise."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.features.rows import Rows
from esl_lab.learners.filtering_ranking import ENDS, SPANS, STARTS
from esl_lab.learners.recognizer import Recognizer, apply_filters, span_signs
from esl_lab.tasks.decisions import Choice, Decision, Part

# A span's start, end, type and score. The score tells apart one span described by two different searches.
Analysis = dict[tuple[int, int, int, float], Part]


def _filter(recognizer: Recognizer, sentence: int) -> tuple[Any, ...]:
    """The rows and scores of starts and ends, what passes the filters, and the signs that allow any span."""
    rows = recognizer.describer.word_rows(sentence)
    scores = recognizer.starts.score(rows[0]), recognizer.ends.score(rows[1])
    filtered = apply_filters(*scores, recognizer.space)
    return rows, scores, filtered, span_signs(filtered, np.zeros((0, 3), np.int64))


def span_decisions(
    recognizer: Recognizer, words: Sequence[str], types: Sequence[str], first_token: int
) -> list[Decision]:
    """For the recognizer's only sentence: each span that it found, and each filter's verdict on each word."""
    (start_rows, end_rows), (start_scores, end_scores), filtered, signs = _filter(recognizer, 0)

    def name(start: int, end: int, kind: int) -> str:
        shown = words[start:end] if end - start <= 4 else [*words[start : start + 2], "…", words[end - 1]]
        return f"({' '.join([types[kind], *shown]).strip()})"

    def analyse(allowed: Floats) -> Analysis:
        found: Ints = recognizer.search(filtered, allowed, 0.0, 0.0)
        values, members = recognizer.describer.span_rows()
        rows, scores = Rows(values, members.copy()), recognizer.scores
        return {
            (start, end, kind, scores[row, kind]): Part(
                SPANS, rows, row, kind, f"in {name(start, end, kind)}"
            )
            for start, end, kind, row in found.tolist()
        }

    best = analyse(signs)
    decisions = []
    for span, part in best.items():
        allowed = signs.copy()
        allowed[part.row, part.label] = 0
        rival = analyse(allowed)
        kept = {key[:3] for key in best}
        instead = " ".join(name(*key[:3]) for key in rival if key[:3] not in kept)
        chosen = Choice(name(*span[:3]), [part for key, part in best.items() if key not in rival])
        other = Choice(instead or "no such span", [part for key, part in rival.items() if key not in best])
        decisions.append(Decision(first_token + span[0], chosen, other))
    decisions += _verdicts(STARTS, start_rows, start_scores[:, : len(types)], types, first_token)
    decisions += _verdicts(ENDS, end_rows, end_scores[:, : len(types)], types, first_token)
    decisions = [decision._replace(first_token=first_token) for decision in decisions]
    return sorted(decisions, key=lambda decision: decision.token)


def spans_with_leads(recognizer: Recognizer, sentence: int) -> tuple[Ints, Floats]:
    """Each found span's start, end and type, and the least of the three scores that had to be positive."""
    _, (start_scores, end_scores), filtered, signs = _filter(recognizer, sentence)
    starts, ends, kinds, rows = recognizer.search(filtered, signs, 0.0, 0.0).T
    least = np.min(
        [start_scores[starts, kinds], end_scores[ends - 1, kinds], recognizer.scores[rows, kinds]], axis=0
    )
    return np.column_stack((starts, ends, kinds)), least


def _verdicts(
    family: str, rows: Rows, scores: Floats, types: Sequence[str], first_token: int
) -> Iterator[Decision]:
    """On each word's likeliest type."""
    verb = family.removesuffix("s")
    for word, kind in enumerate(scores.argmax(axis=1).tolist()):
        passes = Choice(f"may {verb} {types[kind]}", [Part(family, rows, word, kind)])
        fails = Choice(f"does not {verb} {types[kind]}", [])
        yield Decision(first_token + word, *((passes, fails) if scores[word, kind] > 0 else (fails, passes)))
