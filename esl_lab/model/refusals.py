"""The errors for a corpus that does not fit a model, each with what would mend it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from esl_lab.advice import in_python, offers, option
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.model.misfits import Misfit, best_places, find_misfit
from esl_lab.model.naming import number_of
from esl_lab.model.profiles import Profile
from esl_lab.tasks.settings import Settings


@dataclass(frozen=True)
class Refusals:
    """Words the errors of one model, whose settings are settled."""

    settings: Settings
    profiles: Mapping[str, Profile]
    keys: Sequence[str]
    """The inputs and targets that are keys of MISC or FEATS."""
    is_parser: bool
    is_training: bool

    @property
    def inputs(self) -> list[str]:
        return self.settings.given_inputs

    @property
    def target(self) -> str:
        return str(self.settings.target)

    def missing(self, corpus: Corpus, name: str) -> EslError:
        """For a corpus that lacks an input."""
        return EslError(
            f"{corpus.name} has no {name!r} column, which the model reads.{self._advice(corpus, name)}"
        )

    def wrong_width(self, corpus: Corpus) -> EslError:
        """For a file without names whose number of columns fits no layout of the model's."""
        width = len(corpus.columns)
        lines = ""
        if offers("lines") and len(self.inputs) == 1:
            lines = " For raw text, use --text; for a tokenised sentence on each line, use --lines."
        return EslError(
            f"{corpus.name} has {width} column{'' if width == 1 else 's'}, but the model reads "
            f"{', '.join(self.inputs)} and was trained on {', '.join(self.settings.columns or ())}."
            f"{self._advice(corpus)}{lines}"
        )

    def misfit(self, corpus: Corpus, named: Corpus, misfit: Misfit) -> EslError:
        """For a column that is not what it was in training. `named` is the corpus with the model's names."""
        names = list(named.columns)
        position = names.index(misfit.name)
        place = f"column {number_of(corpus, position)}" if position < len(corpus.columns) else misfit.name
        known = ", ".join(repr(value[:30]) for value in self.profiles[misfit.name].values[:3])
        role = "scores" if misfit.name == self.target else "reads"
        return EslError(
            f"{corpus.name} does not fit the model: {place}, which it {role} as {misfit.name!r}, "
            f"{misfit.problem}. In training, that column had values such as {known}."
            f"{self._advice(corpus, misfit.name)} To go on anyway, use {self._spelt('allow', 'misfit')}."
        )

    def _advice(self, corpus: Corpus, doubted: str | None = None) -> str:
        """A sentence that says what would mend a corpus, with the space before it."""
        if self.is_training:
            return " Give it the columns of the training file."
        if not self.profiles or not corpus.n_tokens:
            return f" Say where its columns are with {self._spelt('inputs', 'A,B')}."
        inputs = [name for name in self.inputs if name not in self.keys]
        places = best_places(corpus, [*inputs, self.target], self.profiles)
        if doubted == self.target:
            target = places.get(self.target)
            return "" if target is None else f" Try {self._spelt('target', number_of(corpus, target))}."
        missing = [name for name in self.inputs if name not in places]
        names = {position: name for name, position in places.items()}
        arranged = [names.get(position, f"other{position + 1}") for position in range(len(corpus.columns))]
        if not missing and not find_misfit(
            corpus.renamed(arranged), inputs, self.profiles, self.settings.numeric
        ):
            if corpus.is_named:
                numbers = ",".join(str(number_of(corpus, places[name])) for name in inputs)
                return f" Say which columns to read: {self._spelt('inputs', numbers)}."
            return f" Name its columns: {self._spelt('columns', ','.join(arranged))}."
        lacking = [
            name
            for name in self.inputs[1:]
            if name == doubted or not self._is_in_place(corpus, name, name not in missing)
        ]
        if not lacking:
            return f" Say where its columns are with {self._spelt('inputs', 'A,B')}."
        others = ",".join(name for name in self.inputs if name not in lacking)
        advice = f" Supply {', '.join(lacking)}, or train a model with the setting inputs={others}"
        if "pos" in self.inputs and (self.is_parser or "pos" in lacking):
            advice += ", or one that tags the words itself, with predicted.pos.task=pos"
        return advice + "."

    def _is_in_place(self, corpus: Corpus, name: str, is_recognised: bool) -> bool:
        """Whether the corpus has a usable column for an input: by its name, or else by its values."""
        if name not in corpus.columns:
            return is_recognised or name in self.keys or self.profiles[name].commonest_share == 1
        return not self.profiles[name].misfit(corpus[name], words_of(corpus), corpus)

    def _spelt(self, name: str, value: object) -> str:
        """A fitted model takes its options in Python through `Model.reading`."""
        text = option(name, value)
        return f"model.reading({text})" if in_python() and not self.is_training else text
