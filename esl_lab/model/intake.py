"""All that is settled and checked before training: the columns, the settings that name them, and the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from esl_lab.advice import option
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.model.columns import ColumnChoice, choose_columns
from esl_lab.model.data_checks import check_sentence_breaks, overlap_of
from esl_lab.model.reading import ColumnReader
from esl_lab.tasks.base import Task
from esl_lab.tasks.derived import check_numeric
from esl_lab.tasks.settings import Settings


@dataclass(frozen=True)
class Intake:
    """The corpora of one fit, with the model's names for their columns."""

    choice: ColumnChoice
    held_out: list[Corpus]
    reader: ColumnReader
    """It has the settled settings, and knows the training corpus's values."""

    @property
    def train(self) -> Corpus:
        return self.choice.corpus

    def overlaps(self) -> list[str]:
        """A sentence for each held-out corpus that is largely training data, unless that is allowed."""
        settings = self.reader.settings
        if "overlap" in settings.allow:
            return []
        found = (overlap_of(corpus, self.train, settings.given_inputs[0]) for corpus in self.held_out)
        return [f"{overlap}, so its score says nothing of new text." for overlap in found if overlap]

    def refuse_overlaps(self) -> None:
        """Where held-out scores are the result, as in a spec's table, an overlap is an error."""
        if overlaps := self.overlaps():
            raise EslError(f"{overlaps[0]} Hold other sentences out, or use {option('allow', 'overlap')}.")

    def warnings(self) -> list[str]:
        """What the user should hear of, though training can go on."""
        return self.choice.warnings() + self.overlaps()


def take_in(
    task: type[Task],
    settings: Settings,
    train: Corpus,
    held_out: Sequence[Corpus],
    start: ColumnReader | None,
) -> Intake:
    """`start` is the reader of the model whose training continues, if there is one."""
    for corpus in (train, *held_out):
        if corpus.n_tokens == 0:
            raise EslError(f"{corpus.name} holds no tokens")
    if start is None:
        choice = choose_columns(train, settings, task.column_defaults)
        headers = list(train.columns) if train.is_named else []
        reader = ColumnReader(choice.settings, task.column_defaults, headers, is_training=True)
        check_numeric(choice.settings)
        task(choice.settings).check(choice.corpus)
    else:
        reader = replace(start, settings=settings, is_training=True)
        choice = ColumnChoice(
            settings, start.continuing(settings).read(train, annotated=True), {}, start.defaults
        )
    # A model of file format 1 does not know its earlier columns, so the new ones alone would mislead it.
    if start is None or start.profiles:
        reader = reader.having_learned(choice.corpus)
    named = [reader.read(corpus, annotated=True) for corpus in held_out]
    for corpus in named:
        reader.check_answers(corpus)
    # The tasks that read whole documents cut long sentences themselves.
    if not task.reads_documents and "unsplit" not in settings.allow:
        for corpus in (choice.corpus, *named):
            check_sentence_breaks(corpus, corpus[choice.settings.given_inputs[0]])
    return Intake(choice, named, replace(reader, is_training=False))
