"""The passes of a recognizer over sentences: to learn online, to collect fixed examples, and to predict."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.memory import grown
from esl_lab.decoders.spans import END, START, TYPE
from esl_lab.features.row_store import RowStore
from esl_lab.learners.feedback import Updater, global_feedback, local_feedback, promote_narrow_passes
from esl_lab.learners.recognizer import (
    Annotation,
    Describer,
    Recognizer,
    apply_filters,
    boundary_signs,
    gold_of,
    span_signs,
)

_DECISIVE = 1e9
# The rows of `recognize_block`'s tallies, whose columns are (correct, passed, gold).
STARTS_ROW, ENDS_ROW, CANDIDATES_ROW = range(3)


@kernel
def _let_gold_pass(scores: Floats, signs: Floats) -> None:
    for row in range(len(signs)):
        for label in range(signs.shape[1]):
            if signs[row, label] > 0:
                scores[row, label] = _DECISIVE


@kernel
def learn_spans(
    recognizer: Recognizer,
    updaters: tuple[Updater, ...],
    annotation: Annotation,
    is_global: bool,
    margin: float,
    filter_margin: float,
    sentences: Ints,
    first_step: int,
) -> int:
    """Visit the sentences in order, and count the corrections to the span scorer."""
    describer, space = recognizer.describer, recognizer.space
    start_updater, end_updater, span_updater = updaters
    mistakes = 0
    for index in range(len(sentences)):
        gold, step = gold_of(annotation, sentences[index]), first_step + index
        start_rows, end_rows = describer.word_rows(sentences[index])
        start_scores, end_scores = recognizer.starts.score(start_rows), recognizer.ends.score(end_rows)
        start_signs, end_signs = boundary_signs(gold, len(start_scores), space.n_types)
        filtered = apply_filters(start_scores, end_scores, space)
        signs = span_signs(filtered, gold)
        span_margin, word_margin = margin * span_updater.size(step), filter_margin * start_updater.size(step)
        handicap = span_margin if is_global else 0.0
        found = recognizer.search(filtered, signs, -handicap, handicap)
        if is_global:
            starts, ends, spans = global_feedback(gold, found, filtered, start_signs, end_signs, signs)
            promote_narrow_passes(starts, start_scores, start_signs, word_margin)
            promote_narrow_passes(ends, end_scores, end_signs, word_margin)
        else:
            starts = local_feedback(start_scores, start_signs, word_margin)
            ends = local_feedback(end_scores, end_signs, word_margin)
            spans = local_feedback(recognizer.scores, signs, span_margin)
        start_updater.apply(start_rows, starts, step)
        end_updater.apply(end_rows, ends, step)
        mistakes += span_updater.apply(describer.span_rows(), spans, step)
    return mistakes


@kernel
def collect_words(
    describer: Describer, annotation: Annotation, n_types: int, side: int, sentences: Ints, store: RowStore
) -> None:
    """Store every word, as a `START` or as an `END`, with its signs and its sentence."""
    for sentence in sentences:
        rows = describer.word_rows(sentence)[side]
        signs = boundary_signs(gold_of(annotation, sentence), len(rows.values), n_types)
        store.append(rows, signs[side], sentence)


@kernel
def collect_spans(recognizer: Recognizer, annotation: Annotation, sentences: Ints, store: RowStore) -> None:
    """Store the candidates whose boundaries are gold or pass the filters, described by gold structure."""
    describer, space = recognizer.describer, recognizer.space
    for sentence in sentences:
        gold = gold_of(annotation, sentence)
        start_rows, end_rows = describer.word_rows(sentence)
        start_scores, end_scores = recognizer.starts.score(start_rows), recognizer.ends.score(end_rows)
        start_signs, end_signs = boundary_signs(gold, len(start_scores), space.n_types)
        _let_gold_pass(start_scores, start_signs)
        _let_gold_pass(end_scores, end_signs)
        filtered = apply_filters(start_scores, end_scores, space)
        signs = span_signs(filtered, gold)
        recognizer.search(filtered, signs, _DECISIVE, -_DECISIVE)
        store.append(describer.span_rows(), signs, sentence)


@kernel
def _tally_words(passed: Ints, signs: Floats, tally: Ints) -> None:
    for word in range(len(signs)):
        for kind in range(signs.shape[1]):
            tally[0] += passed[word, kind] and signs[word, kind] > 0
            tally[1] += passed[word, kind]
            tally[2] += signs[word, kind] > 0


@kernel
def recognize_block(
    recognizer: Recognizer, annotation: Annotation, first: int, last: int, tallies: Ints
) -> Ints:
    """The spans of these sentences, as (sentence, start, end, type) one after another.

    The annotation, which may be empty, serves only to tally what the filters let through.
    """
    space = recognizer.space
    spans, size = np.empty(0, np.int64), 0
    for sentence in range(first, last):
        gold = gold_of(annotation, sentence)
        start_rows, end_rows = recognizer.describer.word_rows(sentence)
        start_scores, end_scores = recognizer.starts.score(start_rows), recognizer.ends.score(end_rows)
        start_signs, end_signs = boundary_signs(gold, len(start_rows.values), space.n_types)
        filtered = apply_filters(start_scores, end_scores, space)
        signs = span_signs(filtered, gold)
        found = recognizer.search(filtered, signs, 0.0, 0.0)
        spans = grown(spans, size + 4 * len(found))
        for span in range(len(found)):
            spans[size], spans[size + 1] = sentence, found[span, START]
            spans[size + 2], spans[size + 3] = found[span, END], found[span, TYPE]
            size += 4

        _tally_words(filtered.opens, start_signs, tallies[STARTS_ROW])
        _tally_words(filtered.closes, end_signs, tallies[ENDS_ROW])
        for sign in signs.flat:
            tallies[CANDIDATES_ROW, 0] += sign > 0
            tallies[CANDIDATES_ROW, 1] += sign != 0
        tallies[CANDIDATES_ROW, 2] += len(gold)
    return spans[:size]
