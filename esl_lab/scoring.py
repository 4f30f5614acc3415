"""Scoring one corpus against another, without a model."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from esl_lab.advice import option
from esl_lab.arrays import Ints, owners_of
from esl_lab.corpus.alignment import DifferentTokens, check_same_lengths, check_same_tokens, only_answers_for
from esl_lab.corpus.contents import is_blank, share_of, words_of
from esl_lab.corpus.conversion import CorpusLike, as_corpus
from esl_lab.corpus.formats import annotations_of, as_plain, read_corpus
from esl_lab.corpus.formats.annotations import Annotations, SpanWarning
from esl_lab.corpus.formats.certainty import DECIMALS
from esl_lab.corpus.keys import keys_in, read_key, split_key
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus, as_numbers
from esl_lab.corpus.text.character_spans import end_to_end
from esl_lab.errors import EslError, EslWarning
from esl_lab.files import PathLike
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.metrics.spans import score_spans
from esl_lab.model import resolve_settings
from esl_lab.model.columns import ColumnChoice, choose_answers, with_keys
from esl_lab.model.naming import find_column, given_names, number_of
from esl_lab.tasks import task_class
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.settings import Settings

_CERTAINTY = re.compile(r"-?\d+\.\d{1,4}|-?inf|_|")
_TAG_DETAILS = {"pos": "pos_accuracy", "xpos": "xpos_accuracy", "feats": "ufeats"}


def evaluate(
    task: str, gold: CorpusLike, predicted: "CorpusLike | None" = None, **settings: Any
) -> Evaluation:
    """Score predictions against the right answers, without a model.

    Either side may be a pandas table or lists of rows. Two files of text with character spans are compared by
    their offsets.

    Parameters
    ----------
    task
        The task whose metric is used, such as "chunk".
    gold
        The corpus with the right answers.
    predicted
        The same tokens with predicted answers, or lists of tags alone. Without it, the last two columns of
        `gold` are the right and the predicted tags.
    **settings
        Model settings that bear on scoring, such as `target` or `strict`.

    Examples
    --------
    >>> gold = [[("Marta", "B-PER"), ("left", "O")]]
    >>> evaluate("chunk", gold, [["B-PER", "O"]]).score
    100.0
    """
    given = resolve_settings(task, settings)
    chosen = task_class(task, getattr(given, "method", None))
    gold = as_corpus(gold)
    if gold.n_tokens == 0:
        raise EslError(f"{gold.name} holds no tokens")
    if isinstance(predicted, Corpus) and (annotations := _annotations_of_both(task, gold, predicted)):
        return score_spans(*_spans_by_characters(*annotations))
    if predicted is None:
        gold, predicted = split_last_columns(gold, given)
        given = given.model_copy(update={"columns": None, "inputs": None, "target": "2"})
    choice = choose_answers(gold, given, chosen.column_defaults)
    answers = _predictions_for(choice, gold, as_corpus(predicted), given, chosen.column_defaults)
    if task == "pos" and given.target is None:
        _refuse_another_target(choice.corpus, answers, str(choice.settings.target))
    evaluation = chosen(choice.settings).evaluate(choice.corpus, answers)
    if task == "parse":
        evaluation.details.update(_tag_scores(choice.corpus, answers))
    for note in evaluation.notes:
        warnings.warn(note, EslWarning, stacklevel=2)
    return evaluation


def evaluate_by_sentence(
    task: str, gold: Corpus, predicted: Corpus, settings: Mapping[str, Any]
) -> Evaluation:
    """As `evaluate`, with the rows of counts that a model with these settings has, so that the two pair up.

    They differ only for text with character spans, which `evaluate` counts text by text.
    """
    annotations = _annotations_of_both(task, gold, predicted)
    if annotations is None:
        # The models that predict its inputs have no say in scoring.
        own = {key: value for key, value in settings.items() if key != "predicted"}
        return evaluate(task, gold, predicted, **own)
    right, found, text_starts = _spans_by_characters(*annotations)
    starts_in_text = as_numbers(gold.note("starts"))[gold.offsets[:-1]]
    # A text's first sentence also takes any characters that come before its first token.
    starts_in_text[gold.units[:-1]] = 0
    sentence_starts = text_starts[owners_of(gold.units)] + starts_in_text
    return score_spans(right, found, np.append(sentence_starts, text_starts[-1]))


def read_predictions(path: PathLike, encoding: str = "utf-8", language: str | None = None) -> Corpus:
    """As `read_corpus`, but what could not be learned from a file says nothing of it as predictions."""
    with warnings.catch_warnings(action="ignore", category=SpanWarning):
        return read_corpus(path, encoding, language)


def _annotations_of_both(
    task: str, gold: Corpus, predicted: Corpus
) -> tuple[Annotations, Annotations] | None:
    right, found = annotations_of(gold), annotations_of(predicted)
    return (right, found) if right and found and task in ("chunk", "clause") else None


def _spans_by_characters(gold: Annotations, predicted: Annotations) -> tuple[Spans, Spans, Ints]:
    """Gold and predicted spans by character offsets, which no tokeniser sways, and each text's start."""
    # A tool that was given every text has also answered for those that the annotators did not accept.
    paired: list[int] = []
    for number, text in enumerate(predicted.texts):
        if len(paired) < len(gold.texts) and text == gold.texts[len(paired)]:
            paired.append(number)
        elif text in gold.unaccepted:
            continue
        elif len(paired) < len(gold.texts):
            right = gold.texts[len(paired)]
            differences = (at for at, pair in enumerate(zip_longest(text, right)) if pair[0] != pair[1])
            start = max(next(differences) - 20, 0)
            raise DifferentTokens(
                f"the texts differ: {gold.place(len(paired))} has {right[start : start + 40]!r}, "
                f"and {predicted.place(number)} has {text[start : start + 40]!r}"
            )
        else:
            raise EslError(f"{gold.name} ends early: it has nothing for {predicted.place(number)}")
    if len(paired) < len(gold.texts):
        raise EslError(f"{predicted.name} ends early: it has nothing for {gold.place(len(paired))}")
    right_spans, text_starts = end_to_end(gold.texts, gold.spans)
    found_spans, _ = end_to_end(gold.texts, [predicted.spans[number] for number in paired])
    return right_spans, found_spans, text_starts


def split_last_columns(corpus: Corpus, settings: Settings) -> tuple[Corpus, Corpus]:
    """The words with the gold tags, and with the last column's. `target` may name another for the gold."""
    if not corpus.is_plain or len(corpus.columns) < 3:
        raise EslError(
            f"{corpus.name} alone must have words, then gold and predicted tags as its last two columns"
        )
    names = given_names(corpus, settings.columns) if settings.columns else list(corpus.columns)
    named, target = corpus.renamed(names), names[-2]
    if settings.target and (named.is_named or settings.target.isdecimal()):
        target = find_column(corpus, names, settings.target, "target")
    if target == names[-1]:
        raise EslError(f"{corpus.name} alone has its predictions last, so the target must be the gold column")
    others = replace(named, columns={name: named[name] for name in names if name != target})
    gold, predicted = (
        as_plain(replace(corpus, columns={"1": words_of(others), "2": named[name]}))
        for name in (target, names[-1])
    )
    return gold, predicted


def _predictions_for(
    choice: ColumnChoice, gold: Corpus, predicted: Corpus, given: Settings, defaults: ColumnDefaults
) -> Corpus:
    """The predicted corpus with the gold one's names for its words and answers, once its tokens agree."""
    word, target = choice.settings.given_inputs[0], str(choice.settings.target)
    if only_answers_for(choice.corpus, predicted):
        return choice.corpus.with_columns({target: predicted["1"]})
    if predicted.n_tokens == 0:
        raise EslError(f"{predicted.name} holds no tokens")
    if _holds_tags_alone(predicted, choice.corpus[target]):
        check_same_lengths(choice.corpus, predicted)
        return choice.corpus.with_columns({target: predicted["1"]})
    errors = []
    for reading in _readings(choice, gold, _without_certainty(gold, predicted), given, defaults):
        try:
            check_same_tokens(choice.corpus, reading, word)
        except EslError as error:
            errors.append(error)
        else:
            return reading
    if given.target is None and _differ_only_before_the_last(gold, predicted):
        raise EslError(f"{errors[0]}. If column 1 holds the answers, use {option('target', 1)}.")
    raise errors[0]


def _holds_tags_alone(predicted: Corpus, answers: Column) -> bool:
    """Whether a file has a tag on each line and no words, as CRFsuite and Wapiti can write it."""
    if list(predicted.columns) != ["1"]:
        return False
    return share_of(predicted["1"], set(answers.values).__contains__) > 0.5


def _differ_only_before_the_last(gold: Corpus, predicted: Corpus) -> bool:
    """Whether two plain files have the same last column, which may then be their words."""
    if gold.is_named or list(gold.columns) != list(predicted.columns) or gold.n_tokens != predicted.n_tokens:
        return False
    last = list(gold.columns)[-1]
    return bool(gold[last].equals(predicted[last]).all()) and len(gold[last].values) > len(gold["1"].values)


def _readings(
    choice: ColumnChoice, gold: Corpus, predicted: Corpus, given: Settings, defaults: ColumnDefaults
) -> Iterator[Corpus]:
    """The ways in which the predicted corpus may be laid out, likeliest first. There is at least one."""
    settings, target = choice.settings, str(choice.settings.target)
    names, own = settings.columns or [], list(predicted.columns)
    has_gold_layout = own[: len(names)] == list(gold.columns) and target in names
    if own == list(gold.columns):
        yield with_keys(predicted.renamed(names), [target], settings, defaults, target)
    elif has_gold_layout:
        named = predicted.renamed([*names, *(f"added{name}" for name in own[len(names) :])])
        added, labels = predicted[own[-1]], set(choice.corpus[target].values)
        # Where the gold answers were copied and a column of labels was added, that one is the prediction.
        is_copied = named.n_tokens == gold.n_tokens and named[target].equals(choice.corpus[target]).all()
        is_prediction = share_of(added, labels.__contains__) > 0.5 and not defaults.also_predicted
        if gold.is_plain and is_prediction and (is_copied or not given.target):
            yield named.with_columns({target: added})
        elif given.target or gold.is_named:
            yield named
    # Another tool's output may have other columns, of which the settings say nothing.
    is_shared = (predicted.is_named and target in own) or (split_key(target) and predicted.is_treebank)
    alone = {"columns": None, "inputs": None, "target": target if is_shared else None}
    found = None
    for attempt in (given.model_copy(update=alone), given):
        with suppress(EslError):
            found = choose_answers(predicted, attempt, defaults)
            yield _with_names(found, settings)
    if found is None and own != list(gold.columns):
        # The last attempt says what the predictions lack.
        choose_answers(predicted, given.model_copy(update=alone), defaults)


def _with_names(found: ColumnChoice, settings: Settings) -> Corpus:
    """The corpus, with its words and its answers also under the names that the settings have for them."""
    corpus, own = found.corpus, found.settings
    words, answers = corpus[own.given_inputs[0]], corpus[str(own.target)]
    return corpus.with_columns({settings.given_inputs[0]: words, str(settings.target): answers})


def _without_certainty(gold: Corpus, predicted: Corpus) -> Corpus:
    """Less the last column, if the gold corpus lacks it and `predict` wrote it."""
    *kept, last = predicted.columns
    values = predicted[last].values
    is_extra = len(kept) > 1 and (
        len(kept) >= len(gold.columns) or last in DECIMALS or "." in "".join(values)
    )
    if is_extra and not is_blank(predicted[last]) and all(map(_CERTAINTY.fullmatch, values)):
        return replace(predicted, columns={name: predicted[name] for name in kept})
    return predicted


def _changed_columns(gold: Corpus, predicted: Corpus) -> list[str]:
    shared = [name for name in gold.columns if name in predicted.columns]
    return [name for name in shared if not gold[name].equals(predicted[name]).all()]


def _refuse_another_target(gold: Corpus, predicted: Corpus, target: str) -> None:
    """A tagger may have predicted any column, and its untouched neighbour would score 100."""
    changed = _changed_columns(gold, predicted)
    if len(changed) != 1 or changed[0] in (target, "word"):
        return
    reference: int | str = number_of(gold, list(gold.columns).index(changed[0]))
    place = f"column {reference}"
    if changed[0] == "misc":
        sides = (gold["misc"], predicted["misc"])
        keys = [key for key in keys_in(sides[0]) if key.lower() not in DECIMALS and key in keys_in(sides[1])]
        keys = [
            key for key in keys if not read_key(sides[0], key, "_").equals(read_key(sides[1], key, "_")).all()
        ]
        if len(keys) != 1:
            return
        place = reference = f"misc:{keys[0]}"
    raise EslError(
        f"the files agree in their {target!r} column, and differ only in {place}. "
        f"Say which to score, as in {option('target', reference)}."
    )


def _tag_scores(gold: Corpus, predicted: Corpus) -> dict[str, float]:
    """The scores of the tags that came with a parse, where they are not the gold ones."""
    scores = {}
    for name in _changed_columns(gold, predicted):
        if name in _TAG_DETAILS and not is_blank(gold[name]):
            tagger = task_class("pos")(resolve_settings("pos", {"inputs": "word", "target": name}))
            scores[_TAG_DETAILS[name]] = tagger.evaluate(gold, predicted).score
    return scores
