"""Two runs or two files of predictions, scored on what is known to be the same data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from esl_lab.corpus.contents import words_of
from esl_lab.corpus.formats import parse_corpus, read_corpus
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike, decode_text
from esl_lab.lab.tracking.queries import full_run_id, load_record
from esl_lab.lab.tracking.store import Store
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.model import resolve_settings
from esl_lab.scoring import evaluate, split_last_columns


def _agree(corpora: Sequence[Corpus], columns: Sequence[Column]) -> bool:
    return np.array_equal(corpora[0].offsets, corpora[1].offsets) and all(columns[0].equals(columns[1]))


def evaluations_of_files(
    task: str,
    paths: Sequence[PathLike],
    gold: PathLike | None,
    encoding: str,
    settings: Mapping[str, Any],
    language: str | None = None,
) -> list[Evaluation]:
    corpora = [read_corpus(path, encoding, language) for path in paths]
    if gold is not None:
        answers = read_corpus(gold, encoding, language)
        return [evaluate(task, answers, corpus, **settings) for corpus in corpora]
    if any(not corpus.is_plain or len(corpus.columns) < 3 for corpus in corpora):
        raise EslError("name the file of answers with --gold")
    golds = [split_last_columns(corpus, resolve_settings(task, settings))[0] for corpus in corpora]
    if not all(_agree(golds, [one[name] for one in golds]) for name in golds[0].columns):
        raise EslError(f"{paths[0]} and {paths[1]} differ in their words or their gold column")
    return [evaluate(task, corpus, **settings) for corpus in corpora]


def evaluations_of_runs(*run_ids: str) -> list[Evaluation]:
    """On test data if both runs opened it, else on development data."""
    store = Store()
    first, second = records = [load_record(store, full_run_id(store, run_id)) for run_id in run_ids]
    part = next((part for part in ("test", "dev") if all(part in run.evaluations for run in records)), None)
    if part is None:
        raise EslError("the two runs were not both scored on test data, nor both on development data")
    if first.task != second.task:
        raise EslError(f"one run is for {first.task}, and the other for {second.task}")
    if first.identity and second.identity:
        if getattr(first.identity, part) != getattr(second.identity, part):
            raise EslError(f"the two runs have different {part} data, so their sentences cannot be paired")
    elif first.data_hash != second.data_hash:
        # Their training data may differ, and so only the scored sentences are compared.
        name = f"predictions/{part}.txt.gz"
        corpora = [parse_corpus(decode_text(store.artifact(run.run_id, name), name)) for run in records]
        if not _agree(corpora, [words_of(corpus) for corpus in corpora]):
            raise EslError(f"the two runs have different {part} data, so their sentences cannot be paired")
    return [run.evaluations[part] for run in records]
