"""Looking a user's file over: what it is for, what it holds, and what is wrong with it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from esl_lab.corpus.alignment import words_of
from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.schemes import read_spans, recognise_scheme, write_spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.model import resolve_settings
from esl_lab.model.columns import name_columns, settle_columns
from esl_lab.scoring import evaluate
from esl_lab.tasks import task_class
from esl_lab.tasks.settings import Settings

LONG_SENTENCE = 500
# Below this, a column may give the answers away by chance.
_MIN_TOKENS_FOR_A_LEAK = 500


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


def _share(column: Column, pattern: str) -> float:
    return float(
        np.array([bool(re.fullmatch(pattern, value)) for value in column.values])[column.codes].mean()
    )


def guess_task(corpus: Corpus, target: str | None = None) -> str:
    """From the format and from how most answers are spelt, so that one bad tag does not change it."""
    columns = corpus.columns
    if target is None and corpus.is_named:
        if named := [task for task in ("quote", "coref", "clause", "chunk") if task in columns]:
            return named[0]
        if corpus.is_treebank:
            return "parse" if "head" in columns and _share(columns["head"], r"\d+") > 0.5 else "pos"
    if target in ("head", "coref", "quote"):
        return "parse" if target == "head" else target
    settings = settle_columns(
        corpus, resolve_settings("chunk", {"target": target}), task_class("chunk").column_defaults
    )
    answers = name_columns(corpus, settings)[str(settings.target)]
    if _share(answers, r"O|[BIESLUM](-.+)?") > 0.9 and _share(answers, r"[BI](-.+)?|[ESLUM]-.+") > 0:
        return "chunk"
    return "clause" if _share(answers, r"(\([^\s()*]+)*\*([^\s()*]*\))*") > 0.9 else "pos"


def settled(corpus: Corpus, task: str, given: Mapping[str, Any]) -> Settings:
    return settle_columns(corpus, resolve_settings(task, given), task_class(task).column_defaults)


def inspect_corpus(
    corpus: Corpus,
    task: str | None = None,
    given: Mapping[str, Any] | None = None,
    train: Corpus | None = None,
) -> Findings:
    """`given` holds any of `columns`, `inputs` and `target`. With `train`, the corpus is held-out data."""
    if corpus.n_tokens == 0:
        raise EslError(f"{corpus.name} holds no tokens")
    given = given or {}
    found: dict[str, Any] = {"errors": [], "warnings": list(_layout_warnings(corpus))}
    if len(corpus.columns) > 1 and not task:
        named = (
            corpus.renamed(settled(corpus, "chunk", given).columns or [])
            if given.get("columns") and not corpus.is_named
            else corpus
        )
        task = guess_task(named, given.get("target"))
    task = task or "pos"
    task_class(task)
    try:
        settings = settled(corpus, task, given)
        original, corpus = corpus, name_columns(corpus, settings)
        found |= {"inputs": settings.inputs, "target": settings.target}
        # Each task's scorer checks its answers: tags, brackets, trees.
        evaluate(task, original, original, **given)
        found["labels"] = dict(_labels(corpus, task, settings).most_common())
        if task == "chunk":
            found["scheme"] = recognise_scheme(corpus[str(settings.target)], corpus.offsets)
            found["warnings"] += _scheme_warnings(corpus, corpus[str(settings.target)], found["scheme"])
        found["warnings"] += [*_label_warnings(found["labels"]), *_leak_warnings(corpus, settings)]
        if train is not None:
            found["warnings"] += _held_out_warnings(corpus, name_columns(train, settings), task, settings)
    except EslError as error:
        found["errors"].append(str(error))
    return Findings(
        corpus.name,
        corpus.format_name,
        task,
        None if corpus.documents is None else len(corpus.documents) - 1,
        len(corpus),
        corpus.n_tokens,
        int(np.diff(corpus.offsets).max()),
        {name: len(column.values) for name, column in corpus.columns.items()},
        **found,
    )


def _labels(corpus: Corpus, task: str, settings: Settings) -> Counter[str]:
    """Spans by type, tokens by tag, or arcs by relation. Other tasks' answers are not labels."""
    answers = corpus[str(settings.target)]
    readers: dict[str, Callable[[], Column | None]] = {
        "pos": lambda: answers,
        "chunk": lambda: read_spans(answers, corpus.offsets).types,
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


def _sentence_keys(corpus: Corpus) -> list[tuple[str, ...]]:
    words = words_of(corpus).strings()
    return [tuple(words[start:end]) for start, end in pairwise(corpus.offsets.tolist())]


def _layout_warnings(corpus: Corpus) -> Iterator[str]:
    lengths = np.diff(corpus.offsets)
    if lengths.max() > LONG_SENTENCE:
        place = corpus.locate(corpus.offsets[lengths.argmax()])
        yield f"{place}: a sentence of {lengths.max():,} tokens. A blank line must end each sentence."
    if len(corpus) > 20 and lengths.max() == 1:
        yield "every sentence has one token. Tokens of one sentence must have no blank line between them."
    if (repeats := len(corpus) - len(set(_sentence_keys(corpus)))) > 0.05 * len(corpus):
        yield f"repeats of an earlier sentence: {repeats:,}. Data held out from it may score too well."


def _scheme_warnings(corpus: Corpus, tags: Column, scheme: str) -> Iterator[str]:
    expected = write_spans(read_spans(tags, corpus.offsets), corpus.offsets, scheme)
    if len(odd := np.flatnonzero(~expected.equals(tags))):
        found, meant = (column.values[column.codes[odd[0]]] for column in (tags, expected))
        total = f"{_count(len(odd), 'tag')} not in {scheme.upper()}"
        yield f"{corpus.locate(odd[0])}: {found} is read as {meant} ({total})."


def _label_warnings(labels: Mapping[str, int]) -> Iterator[str]:
    folded = Counter(label.casefold() for label in labels)
    if twins := sorted((label for label in labels if folded[label.casefold()] > 1), key=str.casefold):
        yield f"labels that differ only in case: {_some(twins)}."
    if sum(labels.values()) >= 1000 and (rare := [label for label, count in labels.items() if count == 1]):
        yield f"labels that occur once, and may be slips: {_some(rare)}."


def _leak_warnings(corpus: Corpus, settings: Settings) -> Iterator[str]:
    """An input with few values, each of which always has the same answer, is the answer in disguise."""
    answers = corpus[str(settings.target)]
    if corpus.n_tokens < _MIN_TOKENS_FOR_A_LEAK or len(answers.values) < 2:
        return
    for name in settings.inputs or ():
        column = corpus[name]
        n_pairs = len(np.unique(column.codes.astype(np.int64) * len(answers.values) + answers.codes))
        if name != "word" and n_pairs == len(column.values) < corpus.n_tokens / 10:
            yield f"the input {name!r} always gives the answer away. Leave it out of the inputs."


def _held_out_warnings(corpus: Corpus, train: Corpus, task: str, settings: Settings) -> Iterator[str]:
    known = _labels(train, task, settings)
    if unseen := [label for label in _labels(corpus, task, settings) if label not in known]:
        yield f"labels that {train.name} lacks, and so can never be predicted: {_some(unseen)}."
    seen = set(_sentence_keys(train))
    if shared := sum(key in seen for key in _sentence_keys(corpus)):
        yield f"{shared:,} of {_count(len(corpus), 'sentence')} also in {train.name}."
