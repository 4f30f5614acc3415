"""Looking a user's file over: what it is for, what it holds, and what is wrong with it."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.contents import BLANKS, holds_span_tags, share_of
from esl_lab.corpus.schemes import checked_tags, read_spans, recognise_scheme, write_spans
from esl_lab.corpus.spelling import OUTSIDE, looks_like_span_tags, recognise_spelling
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.character_spans import UNREACHABLE
from esl_lab.errors import EslError, EslWarning
from esl_lab.model import Model, resolve_settings
from esl_lab.model.columns import choose_answers
from esl_lab.model.data_checks import sentence_keys
from esl_lab.model.naming import given_names
from esl_lab.tasks import task_class
from esl_lab.tasks.settings import Settings

LONG_SENTENCE = 500

_BRACKETS = re.compile(r"(\([^\s()*]+)*\*([^\s()*]*\))*")


@dataclass(frozen=True)
class Findings:
    file: str
    format: str
    task: str
    documents: int | None
    sentences: int
    tokens: int
    longest_sentence: int
    columns: dict[str, int]
    """Each one's number of different values."""
    inputs: list[str] = field(default_factory=list)
    target: str | None = None
    scheme: str | None = None
    labels: dict[str, int] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    """What would stop training."""
    warnings: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The columns that are not read by default, each with the reason."""

    def text(self) -> str:
        documents = "" if self.documents is None else f"{_count(self.documents, 'document')}, "
        facts = {
            "format": self.format,
            "size": f"{documents}{_count(self.sentences, 'sentence')}, {_count(self.tokens, 'token')}; "
            f"the longest sentence has {self.longest_sentence:,}",
            "columns": ", ".join(
                f"{name} ({_count(count, 'value')})" for name, count in self.columns.items()
            ),
            "task": self.target and f"{self.task}: predict {self.target} from {', '.join(self.inputs)}",
            "scheme": self.scheme and self.scheme.upper(),
            "labels": "  ".join(f"{label} {count:,}" for label, count in self.labels.items()),
        }
        problems = [f"warning: {warning}" for warning in self.warnings]
        lines = [f"{name + ':':<9}{value}" for name, value in facts.items() if value]
        return "\n".join(lines + (problems if problems or self.errors else ["No problems found."]))


def guess_task(corpus: Corpus, given: Mapping[str, Any]) -> str:
    """From the format and from how most answers are spelt, so that one bad tag does not change it."""
    settings = resolve_settings("pos", given)
    named = corpus.renamed(given_names(corpus, settings.columns)) if settings.columns else corpus
    if settings.target is None:
        if tasks := [task for task in ("quote", "coref", "clause", "chunk") if task in named.columns]:
            return tasks[0]
        if "head" in named.columns and share_of(named["head"], str.isdecimal) > 0.5:
            return "parse"
        if corpus.is_treebank:
            return "pos"
        columns = list(corpus.columns.values())
        is_tagged = [holds_span_tags(column) for column in columns]
        # Span tags may stand before the words, or before a column of remarks.
        if is_tagged[0] or (any(is_tagged) and share_of(columns[-1], BLANKS.__contains__) > 0.4):
            return "chunk"
    if settings.target in ("coref", "quote"):
        return settings.target
    # A clause task has no preference among the columns, and so takes the last that holds no ids.
    choice = choose_answers(corpus, settings, task_class("clause").column_defaults)
    answers = choice.corpus[str(choice.settings.target)]
    if choice.settings.target == "head":
        return "parse"
    if answers.values == [OUTSIDE] or looks_like_span_tags(_blanks_as_outside(answers, corpus)):
        return "chunk"
    return "clause" if share_of(answers, _BRACKETS.fullmatch) > 0.9 else "pos"


def _blanks_as_outside(answers: Column, corpus: Corpus) -> Column:
    """In MISC, a token outside all spans may lack the key."""
    if not corpus.is_treebank or not any(value[:2] in ("B-", "I-") for value in answers.values):
        return answers
    return answers.with_values([OUTSIDE if value == "_" else value for value in answers.values])


def inspect_corpus(
    corpus: Corpus,
    task: str | None = None,
    given: Mapping[str, Any] | None = None,
    train: Corpus | None = None,
) -> Findings:
    """`given` holds model settings, such as `columns`. With `train`, the corpus is held-out data."""
    if corpus.n_tokens == 0:
        raise EslError(f"{corpus.name} holds no tokens")
    given = given or {}
    found: dict[str, Any] = {"errors": [], "warnings": list(_layout_warnings(corpus))}
    task = task or (guess_task(corpus, given) if len(corpus.columns) > 1 else "pos")
    model, named = Model(task, **given), corpus
    try:
        intake = model.take_in(corpus) if train is None else model.take_in(train, corpus)
        named, settings = intake.train if train is None else intake.held_out[0], intake.choice.settings
        found |= {"inputs": settings.inputs, "target": settings.target, "left_out": intake.choice.left_out}
        score = _score_against_itself(named, task, settings)
        found["labels"] = dict(_labels(named, task, settings).most_common())
        if task == "chunk":
            found["scheme"], slips = _scheme_and_slips(named, str(settings.target))
            found["warnings"] += slips
        found["warnings"] += _label_warnings(found["labels"])
        if train is None:
            found["warnings"] += intake.choice.warnings()
            _refuse_nothing_to_learn(named, task, settings, score, found["labels"])
        else:
            found["warnings"] += _held_out_warnings(named, intake.train, task, settings)
    except EslError as error:
        found["errors"].append(str(error))
    # A key of MISC or FEATS is no column of the file.
    columns = list(named.columns.items())[: len(corpus.columns)]
    return Findings(
        corpus.name,
        corpus.format_name,
        task,
        None if corpus.documents is None else len(corpus.documents) - 1,
        len(corpus),
        corpus.n_tokens,
        int(np.diff(corpus.offsets).max()),
        {name: len(column.values) for name, column in columns},
        **found,
    )


def _score_against_itself(corpus: Corpus, task: str, settings: Settings) -> float:
    """Each task's scorer checks its answers, whether tags, brackets or trees, and notes any repairs."""
    # Spans that no model could give are still learned from.
    corpus = replace(corpus, notes={name: own for name, own in corpus.notes.items() if name != UNREACHABLE})
    evaluation = task_class(task)(settings).evaluate(corpus, corpus)
    # A chunker's repairs are reported with its scheme.
    for note in dict.fromkeys([] if task == "chunk" else evaluation.notes):
        warnings.warn(note, EslWarning, stacklevel=2)
    return evaluation.score


def _refuse_nothing_to_learn(
    corpus: Corpus, task: str, settings: Settings, score: float, labels: Mapping[str, int]
) -> None:
    """With no span, link or quotation, even the gold answers fail a scorer."""
    place = f"in its {settings.target!r} column"
    if task == "pos" and len(labels) < 2:
        raise EslError(f"{corpus.name} has only one answer {place}, and a model needs two or more")
    if score == 0:
        raise EslError(f"{corpus.name} has no answers to learn from: nothing is marked {place}")
    # Without links, one of the three coreference metrics is 0.
    if task == "coref" and score < 70:
        raise EslError(f"{corpus.name} has no two mentions of one entity, so there is nothing to learn")


def _labels(corpus: Corpus, task: str, settings: Settings) -> Counter[str]:
    """Spans by type, tokens by tag, or arcs by relation. Other tasks' answers are not labels."""
    answers = corpus[str(settings.target)]
    readers: dict[str, Callable[[], Column | None]] = {
        "pos": lambda: answers,
        "chunk": lambda: read_spans(checked_tags(corpus, str(settings.target)), corpus.offsets).types,
        "clause": lambda: read_brackets(corpus, str(settings.target)).types,
        "parse": lambda: corpus.columns.get("deprel"),
    }
    if task not in readers or (labels := readers[task]()) is None:
        return Counter()
    counts = np.bincount(labels.codes, minlength=len(labels.values)).tolist()
    return +Counter(dict(zip(labels.values, counts, strict=True)))


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:8])) + f" and {len(names) - 8} more" * (len(names) > 8)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _layout_warnings(corpus: Corpus) -> Iterator[str]:
    lengths = np.diff(corpus.offsets)
    if lengths.max() > LONG_SENTENCE:
        place = corpus.locate(corpus.offsets[lengths.argmax()])
        yield f"{place}: a sentence of {lengths.max():,} tokens. A blank line must end each sentence."
    if len(corpus) > 20 and lengths.max() == 1:
        yield "every sentence has one token. Tokens of one sentence must have no blank line between them."
    if (repeats := len(corpus) - len(set(sentence_keys(corpus)))) > 0.05 * len(corpus):
        yield f"repeats of an earlier sentence: {repeats:,}. Data held out from it may score too well."


def _scheme_and_slips(corpus: Corpus, target: str) -> tuple[str, list[str]]:
    """The scheme of a column of span tags, and a warning if that scheme would spell some otherwise."""
    spelling, tags = recognise_spelling(corpus[target]), checked_tags(corpus, target)
    if spelling.bare:
        return "io", []
    scheme = recognise_scheme(tags, corpus.offsets)
    expected = write_spans(read_spans(tags, corpus.offsets), corpus.offsets, scheme)
    odd = np.flatnonzero(~expected.equals(tags))
    if len(odd) == 0:
        return scheme, []
    found, meant = (spelling.spell(column.values[column.codes[odd[0]]]) for column in (tags, expected))
    total = f"{_count(len(odd), 'tag')} not in {scheme.upper()}"
    return scheme, [f"{corpus.locate(odd[0])}: {found} is read as {meant} ({total})."]


def _label_warnings(labels: Mapping[str, int]) -> Iterator[str]:
    folded = Counter(label.casefold() for label in labels)
    if twins := sorted((label for label in labels if folded[label.casefold()] > 1), key=str.casefold):
        yield f"labels that differ only in case: {_some(twins)}."
    if sum(labels.values()) >= 1000 and (rare := [label for label, count in labels.items() if count == 1]):
        yield f"labels that occur once, and may be slips: {_some(rare)}."


def _held_out_warnings(corpus: Corpus, train: Corpus, task: str, settings: Settings) -> Iterator[str]:
    known = _labels(train, task, settings)
    if unseen := [label for label in _labels(corpus, task, settings) if label not in known]:
        yield f"labels that {train.name} lacks, and so can never be predicted: {_some(unseen)}."
    seen = set(sentence_keys(train))
    if shared := sum(key in seen for key in sentence_keys(corpus)):
        yield f"{shared:,} of {_count(len(corpus), 'sentence')} also in {train.name}."
