"""Scoring another tool's predictions as a spec's own runs are scored, so that the two can be paired."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError, SettingsError
from esl_lab.files import read_text
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier, Identity, settled_columns
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.loading import locating
from esl_lab.lab.specs.outside import OutsideSystem
from esl_lab.scoring import evaluate_by_sentence, read_predictions


def scoring_settings(task: str, settings: Mapping[str, Any], train: Corpus, test: Corpus) -> dict[str, Any]:
    """The settings under which a test set is scored on the answers that training would have learned."""
    if list(train.columns) != list(test.columns):
        return dict(settings)
    return {**settings, **settled_columns(task, settings, train)}


def prediction_records(
    spec: Spec, loader: SplitLoader | None = None, identifier: Identifier | None = None
) -> list[RunRecord]:
    """A record for each of the spec's files of predictions. Nothing is trained, and nothing is tracked."""
    loader, identifier = loader or SplitLoader(), identifier or Identifier()
    return [record for system in spec.outside for record in records_for(spec, system, loader, identifier)]


def records_for(
    spec: Spec, system: OutsideSystem, loader: SplitLoader, identifier: Identifier
) -> list[RunRecord]:
    """One system's record on each fold that is scored. A cited system has none."""
    if not system.options.predictions:
        return []
    folds = loader.scored_folds(spec, dev_only=False)
    with locating(spec.layers, system.key):
        try:
            # The folds share one hash, as those of a trained system share their settings.
            paths = [system.options.predictions[fold or 0] for fold in folds]
            contents = digest_of([read_text(path, _encoding_of(spec, system)) for path in paths])[:16]
            return [_record(spec, system, fold, contents, loader, identifier) for fold in folds]
        except SettingsError:
            raise
        except EslError as error:
            raise SettingsError("predictions", str(error)) from None


def _encoding_of(spec: Spec, system: OutsideSystem) -> str:
    return system.options.encoding or spec.corpus.encoding


def _record(
    spec: Spec,
    system: OutsideSystem,
    fold: int | None,
    contents: str,
    loader: SplitLoader,
    identifier: Identifier,
) -> RunRecord:
    options, splits = system.options, loader.splits(spec, fold or 0)
    if splits.open_test is None:
        raise EslError("predictions are scored on the test set, and the corpus has none. Add corpus.test.")
    path, encoding = options.predictions[fold or 0], _encoding_of(spec, system)
    gold, predicted = splits.test, read_predictions(path, encoding, spec.corpus.language)
    settings = scoring_settings(spec.task, spec.scoring, splits.train, gold)
    evaluation = evaluate_by_sentence(spec.task, gold, predicted, settings)
    # The file has been checked against the whole test set, of which tuning may have used up a part.
    if (kept := loader.unseen_sentences(spec, fold)) is not None:
        gold = gold.select(kept)
        evaluation = evaluate_by_sentence(spec.task, gold, predicted.select(kept), settings)
    identity = Identity(
        settings=contents,
        # All that the library does for this record is to count, so the counts stand for its behaviour.
        behaviour=digest_of(evaluation.metric, evaluation.counts.tolist())[:16],
        test=identifier.corpus_hash(spec.task, gold),
    )
    return RunRecord(
        spec.name,
        spec.task,
        spec.corpus_name,
        system.name,
        system.variant,
        fold=fold,
        data_status=str(splits.status),
        note=options.note,
        identity=identity,
        data_hash=identity.test,
        settings=stored_settings_of(system),
        gold_inputs=options.gold_inputs,
        test=evaluation,
    )


def stored_settings_of(system: OutsideSystem) -> dict[str, Any]:
    """What stands in the place of a model's settings. Files go by name, as their folders are private."""
    names = ", ".join(Path(path).name for path in system.options.predictions)
    return {"predictions": names, "pretrained": system.options.pretrained}
