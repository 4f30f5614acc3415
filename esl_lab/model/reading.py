"""Reading a later corpus as a model read its training data, and giving it back as it came."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from esl_lab.corpus.contents import holds_span_tags, is_blank, is_numbered
from esl_lab.corpus.formats import language_of
from esl_lab.corpus.formats.headers import is_answer_name, usual_name
from esl_lab.corpus.keys import read_key, split_key, write_key
from esl_lab.corpus.spelling import recognise_spelling
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError
from esl_lab.model.columns import as_unnamed, with_keys
from esl_lab.model.misfits import Misfit, find_misfit
from esl_lab.model.naming import (
    BLIND_COLUMNS,
    TOKEN_NUMBER,
    find_column,
    given_names,
    is_blind,
    with_extra_names,
)
from esl_lab.model.profiles import Profile, examples_of
from esl_lab.model.refusals import Refusals
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.settings import Allowed, Name, Names, Settings
from esl_lab.validation import Section

# Answers are doubted only if this share of them is unknown, as a test set may well have new labels.
_UNKNOWN_ANSWERS = 0.7
_LEAST_ANSWERS = 100
_LEAST_IN_SPANS = 20


class ReadingOptions(Section):
    """What the user says of the files that a fitted model is given."""

    columns: Names | None = None
    inputs: Names | None = None
    target: Name | None = None
    allow: Allowed = Field(default_factory=list)


@dataclass(frozen=True)
class ColumnReader:
    """Matches a corpus's columns to those of a model whose settings are settled."""

    settings: Settings
    defaults: ColumnDefaults
    headers: list[str] = field(default_factory=list)
    """The training file's own names for `settings.columns`, if it had any."""
    profiles: dict[str, Profile] = field(default_factory=dict)
    """Of the inputs and the target. A model of file format 1 has none, and so checks nothing."""
    omits_no_answer: bool = True
    """Whether a target that is a key of MISC or FEATS is left out of tokens that have no answer."""
    language: str | None = None
    """That of the tokeniser, if the training data came as text."""
    options: ReadingOptions = field(default_factory=ReadingOptions)
    fixed_names: list[str] | None = None
    """For a stream, the names that its first block got."""
    is_training: bool = False
    """Whether the corpus is read for training, where `columns` would also rename the training file's."""

    def having_learned(self, train: Corpus) -> "ColumnReader":
        """A reader that also knows the values of this training corpus, which it has read."""
        words, target = train[self._inputs[0]], self._target
        profiles = {
            name: Profile.learn(train[name], words, train)
            for name in (*self._inputs, *self.settings.predicted, target)
        }
        if self.profiles:
            profiles = {name: self.profiles[name].merged(profile) for name, profile in profiles.items()}
        omits = self.omits_no_answer
        if (key := split_key(target)) and key[0] in train.columns:
            omits &= self.defaults.no_answer not in read_key(train[key[0]], key[1], absent="").values
        language = self.language or language_of(train)
        return replace(self, profiles=profiles, omits_no_answer=omits, language=language)

    def continuing(self, settings: Settings) -> "ColumnReader":
        """The reader of further training data, which may bring new tags as well as new words."""
        profiles = {name: replace(profile, novelty=1.0) for name, profile in self.profiles.items()}
        return replace(self, settings=settings, profiles=profiles, is_training=True)

    def to_state(self) -> dict[str, Any]:
        profiles = [(name, profile.to_state()) for name, profile in self.profiles.items()]
        state = {"headers": self.headers, "profiles": profiles, "omits_no_answer": self.omits_no_answer}
        return state | {"language": self.language} if self.language else state

    def restored(self, state: Mapping[str, Any]) -> "ColumnReader":
        """This reader with what `to_state` stored."""
        profiles = {name: Profile.from_state(profile) for name, profile in state["profiles"]}
        return replace(self, **{**state, "profiles": profiles})

    @cached_property
    def _inputs(self) -> list[str]:
        return self.settings.given_inputs

    @cached_property
    def _target(self) -> str:
        return str(self.settings.target)

    @cached_property
    def _keys(self) -> list[str]:
        """The inputs and targets that are keys of MISC or FEATS."""
        names = (*self._inputs, *self.settings.predicted, self._target)
        return [name for name in names if split_key(name) and name not in (self.settings.columns or ())]

    @cached_property
    def _is_checking(self) -> bool:
        return bool(self.profiles) and "misfit" not in (*self.settings.allow, *self.options.allow)

    @property
    def _refusals(self) -> Refusals:
        is_parser = bool(self.defaults.also_predicted)
        return Refusals(self.settings, self.profiles, self._keys, is_parser, self.is_training)

    def read(self, corpus: Corpus, annotated: bool = False) -> Corpus:
        """The corpus with the model's names for its columns. An `annotated` one must have the answers."""
        if corpus.n_tokens == 0 and not corpus.is_named:
            return Corpus.from_sentences([[]] * len(corpus), [*self._inputs, *self.settings.predicted])
        corpus = self._plain_if_meant(corpus)
        named = corpus.renamed(self.fixed_names or self._names_for(corpus, annotated))
        named = self.checked(named, corpus)
        if annotated and self._target not in named.columns:
            raise EslError(f"{corpus.name} has no answers: its {self._target!r} column is missing")
        return named

    def checked(self, named: Corpus, original: Corpus) -> Corpus:
        """A corpus that has the model's names, with its keys as columns, once its inputs are known to fit."""
        if self._keys:
            named = with_keys(named, self._keys, self.settings, self.defaults, self._target)
        for name in self._inputs:
            if name not in named.columns:
                raise self._refusals.missing(original, name)
        if self._is_checking and named.n_tokens:
            misfit = find_misfit(named, self._inputs, self.profiles, self.settings.numeric)
            if misfit:
                raise self._refusals.misfit(original, named, misfit)
        return named

    def check_answers(self, gold: Corpus) -> None:
        """Refuse to score against answers of another kind. `gold` has been read."""
        answers = gold[self._target]
        if not self._is_checking or gold.n_tokens < _LEAST_ANSWERS or is_blank(answers):
            return
        # Span tags have many spellings, and their scorer refuses anything else.
        is_doubted = self.profiles[self._target].is_other_tag_set(answers, _UNKNOWN_ANSWERS)
        if is_doubted and not self.defaults.has_span_tags:
            raise self._refusals.misfit(gold, gold, Misfit(self._target, f"holds {examples_of(answers)}"))

    def read_predictions(self, predicted: Corpus) -> Corpus:
        """As `read`, but any tool may have made the corpus, so its inputs are not checked."""
        options = self.options.model_copy(update={"allow": ["misfit"]})
        return replace(self, options=options).read(predicted, annotated=True)

    def fixed_to(self, corpus: Corpus, annotated: bool) -> "ColumnReader":
        """A reader that names the columns of any corpus as it does those of this one."""
        return replace(self, fixed_names=self._names_for(self._plain_if_meant(corpus), annotated))

    def written_back(self, predicted: Corpus, original: Corpus) -> Corpus:
        """A corpus that was read and annotated, with its keys back in place and with the file's own names."""
        for name in self._keys:
            container, key = split_key(name) or ("", "")
            if container not in predicted.columns:
                continue
            columns = dict(predicted.columns)
            values = columns.pop(name)
            if name not in self._inputs:
                absent = self.defaults.no_answer if name == self._target and self.omits_no_answer else "_"
                columns[container] = write_key(columns[container], key, values, absent, container == "feats")
            predicted = replace(predicted, columns=columns)
        if not original.is_named or original.is_treebank != predicted.is_treebank:
            return predicted
        own, names = list(original.columns), list(predicted.columns)
        if original.is_treebank:
            # Columns after the tenth have no names of their own.
            own = [name if mine.startswith("col") else mine for mine, name in zip(own, names, strict=False)]
        if own == names[: len(own)]:
            return predicted
        return predicted.renamed(own + [_spare_name(name, own) for name in names[len(own) :]])

    def _plain_if_meant(self, corpus: Corpus) -> Corpus:
        """A model of numbered plain columns takes six of them for its own, with or without their answers."""
        if not is_blind(corpus):
            return corpus
        columns = self.settings.columns or []
        is_own = len(columns) in (6, 7) and columns[0] != "word" and tuple(columns[:6]) != BLIND_COLUMNS
        return as_unnamed(corpus) if is_own else corpus

    def _names_for(self, corpus: Corpus, annotated: bool) -> list[str]:
        options = self.options
        if options.columns:
            given = options.columns
            if len(given) > len(corpus.file_columns):
                # The training file's names also serve for a file without answers.
                given = [name for name in given if name not in (self._target, *self.defaults.also_predicted)]
            names = self._matched(corpus, given_names(corpus, given), annotated)
        elif corpus.is_named:
            names = self._matched(corpus, self._by_header(corpus), annotated)
        else:
            names = self._by_position(corpus, annotated)
        return self._as_chosen(corpus, names) if options.inputs or options.target else names

    def _by_header(self, corpus: Corpus) -> list[str]:
        columns, names = self.settings.columns or [], list(corpus.columns)
        if self.headers and self.headers != columns:
            renamed = dict(zip(self.headers, columns, strict=True))
            taken = [renamed[name] for name in names if name in renamed]
            names = [renamed.get(name) or _spare_name(name, taken) for name in names]
        # A model without headers knew its further columns only by their places.
        return (
            with_extra_names(names, columns, renames_headed=not self.headers) if corpus.is_treebank else names
        )

    def _matched(self, corpus: Corpus, names: list[str], annotated: bool) -> list[str]:
        """The names, where a column that the model lacks is recognised under another one."""
        columns, names = list(corpus.columns.values()), list(names)
        for name in (*self._inputs, self._target):
            if name in names or name in self._keys:
                continue
            used = (*self._inputs, *self.settings.predicted, self._target)
            free = [at for at, own in enumerate(names) if own not in used]
            found = [at for at in free if usual_name(names[at]) == usual_name(name)]
            if not found and name == self._inputs[0]:
                found = [at for at in free if names[at] == "word"]
            elif not found and name == self._target:
                found = [at for at in free if self._names_answers(names[at], corpus)]
                if annotated and corpus.is_plain and not found:
                    found = [
                        at for at in free if self.profiles and self.profiles[name].resembles(columns[at])
                    ]
                likely = [at for at in found if self.profiles and self._may_be_replaced(name, columns[at])]
                found = likely or (found if annotated else [])
            elif not found and self.profiles and corpus.is_plain:
                found = [at for at in free if self.profiles[name].share_known(columns[at]) > 0.9]
            if found:
                names[found[-1]] = name
        return names

    def _names_answers(self, name: str, corpus: Corpus) -> bool:
        if name == self.defaults.target:
            # A task with a place of its own in treebanks finds its answers in either format.
            return self.defaults.treebank_target is None
        return is_answer_name(name) and (corpus.is_plain or bool(self.options.columns))

    @cached_property
    def _layouts(self) -> dict[int, list[list[str]]]:
        """For each number of columns, the orders in which a file without names may have the model's."""
        settings, target = self.settings, self._target
        columns = settings.columns or []
        inputs = [name for name in settings.inputs or () if name not in settings.lexicons]
        wholes = [columns, [name for name in columns if name != TOKEN_NUMBER]]
        layouts = [
            [name for name in whole if name not in missing]
            for whole in wholes
            for missing in (
                (),
                (target,),
                (target, *self.defaults.also_predicted),
                (target, *settings.predicted),
            )
        ]
        by_width: dict[int, list[list[str]]] = {}
        for layout in (*layouts, inputs, [*inputs, target], self._inputs):
            if layout not in by_width.setdefault(len(layout), []):
                by_width[len(layout)].append(layout)
        return by_width

    def _by_position(self, corpus: Corpus, annotated: bool) -> list[str]:
        layouts = self._layouts.get(len(corpus.columns), [])
        if layouts == [self._inputs]:
            return self._inputs
        columns = list(corpus.columns.values())
        if any(TOKEN_NUMBER in layout for layout in layouts) and not is_numbered(corpus):
            layouts = [layout for layout in layouts if TOKEN_NUMBER not in layout] or layouts
        if not layouts:
            if self.options.inputs:
                return [f"unread{position + 1}" for position in range(len(columns))]
            raise self._refusals.wrong_width(corpus)
        if len(layouts) > 1 and annotated:
            layouts = [layout for layout in layouts if self._target in layout] or layouts
        names = layouts[0]
        if len(layouts) > 1 and self.profiles:
            names = max(layouts, key=lambda layout: self._likeness(layout, corpus))
        if annotated or not self.profiles or len(names) == len(self._inputs):
            return names
        # A column that stands where the answers did, but holds something else, is the user's to keep.
        predicted = (*self.settings.predicted, self._target)
        return [
            _spare_name(f"col{position + 1}", names)
            if name in predicted and not self._may_be_replaced(name, columns[position])
            else name
            for position, name in enumerate(names)
        ]

    def _likeness(self, layout: Sequence[str], corpus: Corpus) -> float:
        """How well the corpus's values fit the layout. Answers that do not fit count against it."""
        likeness = 0.5 if layout[0] == TOKEN_NUMBER else 0.0
        for name, column in zip(layout, corpus.columns.values(), strict=True):
            if name in self._inputs:
                likeness += self.profiles[name].share_known(column)
            elif name in self.profiles:
                likeness += self.profiles[name].share_known(column) - 0.5
        return likeness

    def _may_be_replaced(self, name: str, column: Column) -> bool:
        """Whether a column holds answers of the kind that the model predicts, or only stands in for them."""
        if len(column.values) == 1 or is_blank(column):
            return True
        profile = self.profiles[name]
        if name != self._target or not self.defaults.has_span_tags or not holds_span_tags(column):
            return profile.resembles(column)
        # Entities are no chunks, though both are spelt as spans. A few spans may all be of a new type.
        types, known = _span_types(column), _span_types(Column.from_strings(profile.values))
        n_in_spans = len(column.codes) - np.bincount(column.codes).max()
        return n_in_spans < _LEAST_IN_SPANS or not types.isdisjoint(known)

    def _as_chosen(self, corpus: Corpus, names: list[str]) -> list[str]:
        """The names, with the model's own given to the columns that `inputs` and `target` point to."""
        chosen = {}
        if references := self.options.inputs:
            references = [
                name for name in references if name not in (*self.settings.predicted, *self.settings.lexicons)
            ]
            if len(references) != len(self._inputs):
                raise SettingsError(
                    "inputs", f"give a column for each of {', '.join(self._inputs)}, in that order"
                )
            found = [self._find(corpus, names, reference, "inputs") for reference in references]
            if set(references) != set(self._inputs):
                chosen = dict(zip(found, self._inputs, strict=True))
        if self.options.target:
            chosen[self._find(corpus, names, self.options.target, "target")] = self._target
        chosen = {name: new for name, new in chosen.items() if name in names}
        return [chosen.get(name) or _spare_name(name, list(chosen.values())) for name in names]

    def _find(self, corpus: Corpus, names: list[str], reference: str, setting: str) -> str:
        """The training file's `target` also serves for a file that has no answers yet."""
        columns = self.settings.columns or []
        number = str(columns.index(self._target) + 1) if self._target in columns else None
        try:
            found = find_column(corpus, names, reference, setting)
        except SettingsError:
            if setting == "target" and (reference in (self._target, number) or self._target in self._keys):
                return self._target
            raise
        if found not in names and found not in self._keys:
            raise SettingsError(setting, f"the model was not trained with {found!r}")
        return found


def _span_types(tags: Column) -> set[str]:
    standard = map(recognise_spelling(tags).standard, tags.values)
    return {tag[2:].lower() for tag in standard if tag and tag != "O"}


def _spare_name(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += "_"
    return name
