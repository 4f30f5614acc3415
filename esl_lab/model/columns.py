"""Settling what an annotated corpus's columns are called, which are read, and which is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from esl_lab.advice import option
from esl_lab.corpus.contents import holds_ids, holds_span_tags, is_blank, n_leading_ids
from esl_lab.corpus.formats import as_plain
from esl_lab.corpus.formats.headers import is_answer_name
from esl_lab.corpus.keys import keys_in, read_key, split_key
from esl_lab.corpus.spelling import is_span_tag
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError
from esl_lab.model.leaks import gives_away
from esl_lab.model.naming import (
    BLIND_COLUMNS,
    TOKEN_NUMBER,
    find_column,
    given_names,
    is_blind,
    number_of,
    usual_names,
)
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.settings import Settings

_LEAK = "always gives the answer away"
_IDS = "holds ids or offsets"
_BLANK = "is blank"
_OTHER_ANSWERS = "holds other answers"


@dataclass(frozen=True)
class ColumnChoice:
    """The outcome of settling a training corpus's columns."""

    settings: Settings
    """With `columns`, `inputs` and `target` spelt out."""
    corpus: Corpus
    """With those names, and with a column for each key of MISC or FEATS that is used."""
    left_out: dict[str, str]
    """The columns that would be inputs by default, each with the reason why it is none."""
    defaults: ColumnDefaults

    def summary(self) -> str:
        """One line that says which columns are read and predicted."""
        settings, corpus = self.settings, self.corpus
        also_predicted = [name for name in self.defaults.also_predicted if name in corpus.columns]
        answers = [*settings.predicted, str(settings.target), *also_predicted]
        read, predicted = (
            ", ".join(map(self._described, names)) for names in (settings.given_inputs, answers)
        )
        reasons = "".join(
            f"; {self._described(name)} {why}, and is not read" for name, why in self.left_out.items()
        )
        return f"{corpus.name} ({corpus.format_name}): reads {read}; predicts {predicted}{reasons}"

    def warnings(self) -> list[str]:
        """What the user may not expect: a column that is left out, or a leak that the settings ask for."""
        inputs = ",".join(self.settings.given_inputs)
        return [
            f"{self.corpus.name}: the input {name!r} {why}, so it is left out. "
            f"To read it anyway, use {option('inputs', f'{inputs},{name}')}."
            for name, why in self.left_out.items()
            if why != _BLANK
        ] + self._leak_warnings()

    def _leak_warnings(self) -> list[str]:
        """For each input that the settings name although it gives the answer away."""
        word, *others = self.settings.given_inputs
        corpus, answers = self.corpus, self.corpus[str(self.settings.target)]
        return [
            f"{corpus.name}: the input {name!r} {_LEAK}, so scores will be too high."
            for name in others
            if self.defaults.has_labels and gives_away(corpus[name], answers, corpus[word])
        ]

    def _described(self, name: str) -> str:
        if name not in (self.settings.columns or ()):
            return name
        return f"{name} (column {self.corpus.file_columns.index(name) + 1})"


def settle_columns(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> Settings:
    """The settings with `columns`, `inputs` and `target` spelt out for this training corpus."""
    return choose_columns(corpus, settings, defaults).settings


def choose_columns(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> ColumnChoice:
    """As `settle_columns`, with the corpus so named and the columns that were left out."""
    original = corpus = _plain_if_meant(corpus, settings, defaults)
    names, target = _names_and_target(corpus, settings, defaults)
    corpus = with_keys(corpus.renamed(names), [target], settings, defaults, target)
    # The column that a predicted key stands in holds the answers too.
    answers = (target, *defaults.also_predicted, *(split_key(target) or ())[:1])
    left_out: dict[str, str] = {}
    if settings.inputs:
        wanted = [name for name in settings.inputs if name not in settings.lexicons]
        inputs = [find_column(original, names, name, "inputs") for name in wanted]
    else:
        inputs = _usual_inputs(corpus, [name for name in names if name not in answers], defaults)
        if set(inputs) & set(settings.predicted):
            # Gold lemmas or morphology would give a predicted tag away.
            inputs = inputs[:1]
        left_out = _unfit_inputs(corpus, original, inputs, target, settings, defaults)
        inputs = [name for name in inputs if name not in left_out]
    # Tasks take their first input for the word.
    inputs.sort(key=lambda name: name != "word")
    inputs = list(dict.fromkeys([*inputs, *settings.predicted, *settings.lexicons]))
    if taken := [name for name in settings.lexicons if name in names]:
        raise SettingsError(f"lexicons.{taken[0]}", f"{corpus.name} already has a column of that name")
    if leaked := [name for name in inputs if name in answers]:
        raise SettingsError("inputs", f"{leaked[0]!r} is what the model predicts")
    settled = settings.model_copy(update={"columns": names, "inputs": inputs, "target": target})
    if not settled.given_inputs:
        raise SettingsError("inputs", "name a column of the file, such as that of the words")
    corpus = with_keys(corpus, inputs, settings, defaults, target)
    if missing := [name for name in settings.predicted if name not in corpus.columns]:
        raise SettingsError(
            f"predicted.{missing[0]}", f"{corpus.name} has no {missing[0]!r} column to learn from"
        )
    return ColumnChoice(settled, corpus, left_out, defaults)


def choose_answers(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> ColumnChoice:
    """As `choose_columns` for scoring, which needs only the words and the answers, and so has one input."""
    corpus = _plain_if_meant(corpus, settings, defaults)
    names, target = _names_and_target(corpus, settings, defaults)
    named = with_keys(corpus.renamed(names), [target], settings, defaults, target)
    others = [name for name in names if name != target]
    if settings.inputs and "word" not in others:
        word = find_column(corpus, names, settings.inputs[0], "inputs")
    else:
        word = _word_among(named, others)
    settled = {"columns": names, "inputs": [word], "target": target, "predicted": {}, "lexicons": {}}
    return ColumnChoice(settings.model_copy(update=settled), named, {}, defaults)


def with_keys(
    corpus: Corpus, names: Sequence[str], settings: Settings, defaults: ColumnDefaults, target: str
) -> Corpus:
    """The corpus with a column for each of the names that is a key of its MISC or FEATS."""
    for name in names:
        key = split_key(name)
        if key and name not in corpus.columns and key[0] in corpus.columns:
            absent = (getattr(settings, "unlabelled", None) or defaults.no_answer) if name == target else "_"
            corpus = corpus.with_columns({name: read_key(corpus[key[0]], key[1], absent)})
    return corpus


def _plain_if_meant(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> Corpus:
    """Six numbered columns are read as CoNLL-X without heads, but the settings may say otherwise."""
    if not is_blind(corpus) or defaults.also_predicted:
        return corpus
    if settings.columns or not (settings.target or defaults.target in BLIND_COLUMNS):
        return as_unnamed(corpus)
    if not settings.target:
        usual = BLIND_COLUMNS.index(defaults.target) + 1
        raise EslError(
            f"{corpus.name} has six columns and numbered tokens, so it may be CoNLL-X without heads, or "
            f"plain columns. Say where its answers are: {option('target', usual)} for CoNLL-X, "
            f"{option('target', 6)} for the last."
        )
    return corpus


def as_unnamed(corpus: Corpus) -> Corpus:
    """The same columns, as a plain file without a header would give them."""
    return as_plain(corpus.renamed([str(n + 1) for n in range(len(corpus.columns))]))


def _names_and_target(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> tuple[list[str], str]:
    if len(corpus.columns) == 1:
        raise _no_answers(corpus, list(corpus.columns) if corpus.is_named else ["word"], defaults.target)
    if settings.columns:
        names = given_names(corpus, settings.columns)
    elif corpus.is_named:
        names = list(corpus.columns)
    elif len(defaults.plain_columns) == len(corpus.columns):
        names = list(defaults.plain_columns)
    else:
        return _names_by_position(corpus, settings, defaults)
    if settings.target:
        return names, find_column(corpus, names, settings.target, "target")
    if defaults.target in names:
        return names, defaults.target
    if corpus.is_treebank and defaults.treebank_target in names:
        return names, str(defaults.treebank_target)
    if not corpus.is_plain:
        raise _no_answers(corpus, names, defaults.target)
    candidates = [position for position, name in enumerate(names) if is_answer_name(name)]
    candidates = candidates or [position for position, name in enumerate(names) if name != "word"]
    word = names.index("word") if "word" in names else None
    return names, names[_default_target(corpus, candidates, word, settings, defaults)]


def _names_by_position(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> tuple[list[str], str]:
    """The answers of a file without names are called by the task's name, or by the one that the user gave."""
    if defaults.also_predicted:
        # A relation that passed for an input would give the head away.
        raise EslError(
            f"{corpus.name} is not CoNLL-X or CoNLL-U, so its columns need names, "
            f"as in {option('columns', 'word,pos,head,deprel')}"
        )
    own, target, skips_ids = list(corpus.columns), defaults.target, not settings.numeric
    usual = usual_names(corpus, len(own) - 1, skips_ids)
    if settings.target and settings.target.isdecimal():
        position = own.index(find_column(corpus, own, settings.target, "target"))
    elif settings.target and (settings.target != target or target in usual):
        target = find_column(corpus, usual, settings.target, "target")
        position = usual.index(target)
    else:
        position = _default_target(corpus, range(len(own)), n_leading_ids(corpus), settings, defaults)
    names = usual_names(corpus, position, skips_ids)
    if target in names:
        names[names.index(target)] = f"col{number_of(corpus, names.index(target))}"
    names[position] = target
    return names, target


def _default_target(
    corpus: Corpus, candidates: Sequence[int], word: int | None, settings: Settings, defaults: ColumnDefaults
) -> int:
    """The position of the last candidate that holds no ids, unless the answers plainly stand elsewhere."""
    columns = list(corpus.columns.values())
    labelled = [at for at in candidates if at != word and not holds_ids(columns[at], corpus)]
    last = (labelled or candidates)[-1]
    if defaults.has_span_tags and not getattr(settings, "unlabelled", None):
        values = columns[last].values
        is_partly_tagged = 2 * sum(map(is_span_tag, values)) >= len(values)
        is_all_outside = values == [defaults.no_answer]
        if values == ["_"] or (not is_all_outside and (is_partly_tagged or holds_span_tags(columns[last]))):
            return last
        tagged = [at for at, column in enumerate(columns) if at != last and holds_span_tags(column)]
        if len(tagged) == 1 and not is_all_outside and word is not None and tagged[0] > word:
            return tagged[0]
        if tagged:
            raise _answers_elsewhere(corpus, last, tagged[-1], "span tags")
    elif word is not None and word != last and _holds_the_words(columns[last], columns[word]):
        raise _answers_elsewhere(corpus, last, word, "tags")
    return last


def _holds_the_words(last: Column, first: Column) -> bool:
    """Whether the last column is a vocabulary, with many values that occur once, and the first a tag set."""
    if len(last.values) < 3 * len(first.values):
        return holds_span_tags(first) and not holds_span_tags(last) and len(last.values) > len(first.values)
    return int(np.count_nonzero(np.bincount(last.codes) == 1)) > max(0.3 * len(last.values), 30)


def _answers_elsewhere(corpus: Corpus, last: int, other: int, what: str) -> EslError:
    number = number_of(corpus, other)
    return EslError(
        f"{corpus.name} seems to have its {what} in column {number}, and not in column "
        f"{number_of(corpus, last)}. Say which column holds the answers, as in {option('target', number)}."
    )


def _no_answers(corpus: Corpus, names: Sequence[str], target: str) -> EslError:
    keys = keys_in(corpus["misc"]) if "misc" in corpus.columns else []
    tagged = [key for key in keys if any(map(is_span_tag, read_key(corpus["misc"], key, "_").values))]
    example = f"misc:{(tagged or keys)[0]}" if keys else len(corpus.file_columns)
    advice = f", or name the one to predict, as in {option('target', example)}" if len(names) > 1 else ""
    return EslError(
        f"{corpus.name} has no answers: its columns are {', '.join(names)}. Add a {target!r} column{advice}."
    )


def _word_among(corpus: Corpus, names: Sequence[str]) -> str:
    """The column called `word`, or else the first of these that holds no ids."""
    if "word" in names:
        return "word"
    if not names:
        raise EslError(f"{corpus.name} has no column of words")
    numbering = ("id", TOKEN_NUMBER)
    return next((n for n in names if n not in numbering and not holds_ids(corpus[n], corpus, True)), names[0])


def _usual_inputs(corpus: Corpus, candidates: list[str], defaults: ColumnDefaults) -> list[str]:
    """The inputs that the task would take from this format, the words first."""
    usual = defaults.plain_inputs if corpus.is_plain else defaults.treebank_inputs
    word = _word_among(corpus, candidates)
    words = corpus[word]
    if len(corpus) > 1 and all(map(str.isdecimal, words.values)) and holds_ids(words, corpus):
        number = corpus.file_columns.index(word) + 1
        raise EslError(
            f"{corpus.name}: column {number} {_IDS}, and no words. Say which columns to read, as in "
            f"{option('inputs', number)} if these are the words after all."
        )
    others = (
        name for name in candidates if name not in (word, TOKEN_NUMBER) and (usual is None or name in usual)
    )
    return [word, *(name for name in others if not defaults.placeholders.issuperset(corpus[name].values))]


def _unfit_inputs(
    corpus: Corpus,
    original: Corpus,
    inputs: Sequence[str],
    target: str,
    settings: Settings,
    defaults: ColumnDefaults,
) -> dict[str, str]:
    """Those default inputs that would make the score meaningless, or add nothing, each with the reason."""
    names, word = list(corpus.columns), inputs[0]
    takes_any = corpus.is_plain and defaults.plain_inputs is None
    attributes = getattr(settings, "basic_features", None) or ()
    asked_for = {*settings.numeric, *(attribute.partition(".")[0] for attribute in attributes)}
    reasons = {}
    for name in inputs[1:]:
        column, position = corpus[name], names.index(name)
        if name in asked_for:
            continue
        if takes_any and is_blank(column):
            reasons[name] = _BLANK
        elif takes_any and (name == "id" or holds_ids(column, corpus, position < names.index(word))):
            reasons[name] = _IDS
        elif defaults.has_labels and gives_away(column, corpus[target], corpus[word]):
            reasons[name] = _LEAK
        elif (
            takes_any and position > names.index(target) and is_answer_name(list(original.columns)[position])
        ):
            reasons[name] = _OTHER_ANSWERS
    return reasons
