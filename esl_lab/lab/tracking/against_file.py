"""A tracked run and a file of predictions, scored on the same answers so that they can be paired."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.corpus.formats import language_of, parse_corpus, read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike, decode_text
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import load_spec
from esl_lab.lab.tracking.queries import full_run_id, load_record
from esl_lab.lab.tracking.store import Store
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.scoring import evaluate_by_sentence, read_predictions
from esl_lab.validation import merge


def evaluations_of_run_and_file(
    run_id: str,
    path: PathLike,
    gold: PathLike | None = None,
    task: str | None = None,
    settings: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> tuple[Evaluation, Evaluation]:
    """The run's evaluation and the file's, on test data if the run opened it, and else on development data.

    The answers are read from the run's own corpus, unless `gold` names a file of them. `settings` are laid
    over the run's, to say how such a file is laid out.
    """
    store = Store()
    record = load_record(store, full_run_id(store, run_id))
    if task not in (None, record.task):
        raise EslError(f"run {run_id} is for {record.task}, and not for {task}")
    if record.score is None:
        raise EslError(f"run {run_id} was scored on neither test nor development data")
    part = "test" if record.test else "dev"
    answers = read_corpus(gold, encoding, language) if gold else _corpus_of(store, record, part)
    language = language or language_of(answers)
    scoring = merge(record.settings, settings or {})

    name = f"the {part} data of run {run_id}"
    stored = decode_text(store.artifact(record.run_id, f"predictions/{part}.txt.gz"), name)
    own = parse_corpus(stored, name, language)
    of_run = evaluate_by_sentence(record.task, answers, own, scoring)
    predicted = read_predictions(path, encoding, language)
    return of_run, evaluate_by_sentence(record.task, answers, predicted, scoring)


def _corpus_of(store: Store, record: RunRecord, part: str) -> Corpus:
    """The data that a run was scored on, read again. Each run keeps a spec that says where it lies."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "spec.yaml")
            path.write_bytes(store.artifact(record.run_id, path.name))
            spec = load_spec(path)
        (splits,) = SplitLoader().scored_folds(spec, dev_only=part == "dev").values()
        corpus = splits.test if part == "test" else splits.dev
    except EslError as error:
        raise EslError(
            f"the run's {part} data cannot be read ({error}). Name the file of answers with --gold."
        ) from None
    # A run of format version 1 has no identity, but its predictions are still checked against the words.
    if record.identity and getattr(record.identity, part) != Identifier().corpus_hash(record.task, corpus):
        raise EslError(
            f"{corpus.name} is no longer what the run was scored on. Name the file of answers with --gold, "
            "and both sides are scored on that."
        )
    return corpus
