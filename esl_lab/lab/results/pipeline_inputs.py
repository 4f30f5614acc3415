"""The identity of a spec's runs, as a small file that a DVC stage can depend on.

DVC wants a fixed list of paths, but a spec reaches other specs, template files, a corpus that may lie
anywhere, and the library, whose behaviour counts and whose text does not.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from esl_lab.corpus.catalogue import MissingCorpus
from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runs.plans import identity_without_data, plan_jobs
from esl_lab.lab.runs.predictions import prediction_records, stored_settings_of
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.outside import OutsideSystem
from esl_lab.outputs import has_contents

MISSING = "missing"
_DESCRIPTIONS = {
    "spec": "its settings",
    "corpus": "the data that it reads",
    "behaviour": "the library's behaviour",
    "outside": "its cited figures or files of predictions",
    "studies": "what its studies depend on",
}


def inputs_of(spec: Spec) -> dict[str, str]:
    """Hashes of all that the spec's result file depends on. The corpus is fetched if need be."""
    identifier = Identifier()
    identities = [identity_without_data(system, identifier) for system in spec.systems]
    shown = {"note", "trials", "gold_inputs", "seeds", "dev_only", "score_train", "train_sentences"}
    labels = [(system.label, system.options.model_dump(include=shown)) for system in spec.systems]
    loader, scored = SplitLoader(), []
    try:
        runs = [job.labels for job in plan_jobs(spec, loader=loader)]
    except MissingCorpus:
        corpus = MISSING
    else:
        corpus = digest_of([(run.fold, run.trials, run.data_status, _data_of(run.identity)) for run in runs])
        scored = [asdict(run.identity) for run in prediction_records(spec, loader) if run.identity]
    inputs = {
        "spec": digest_of(
            spec.description, spec.corpus_name, labels, [found.settings for found in identities]
        ),
        "corpus": corpus,
        "behaviour": digest_of([found.behaviour for found in identities]),
    }
    if spec.outside:
        inputs["outside"] = digest_of([_said_of(system) for system in spec.outside], scored)
    return inputs


def combined_inputs(of_each_corpus: Sequence[dict[str, str]]) -> dict[str, str]:
    """One stage runs all the corpora that a spec lists, so it depends on the hashes of them all."""
    if len(of_each_corpus) == 1:
        return of_each_corpus[0]
    keys = dict.fromkeys(key for inputs in of_each_corpus for key in inputs)
    return {key: digest_of([inputs.get(key) for inputs in of_each_corpus]) for key in keys}


def _said_of(system: OutsideSystem) -> dict[str, Any]:
    """What the spec says of a system, wherever the project lies."""
    return system.options.model_dump() | stored_settings_of(system) | {"system": system.name}


def _data_of(identity: Any) -> dict[str, Any]:
    return {key: value for key, value in asdict(identity).items() if key not in ("settings", "behaviour")}


def write_inputs(path: Path, inputs: dict[str, str]) -> list[str]:
    """Write the file, and say in words what differs from the one that it replaces."""
    earlier = _read_inputs(path) if has_contents(path) else inputs
    with atomic_write(path) as file:
        file.write(f"{json.dumps(inputs, indent=1)}\n".encode())
    return [_DESCRIPTIONS[key] for key, value in inputs.items() if earlier.get(key) != value]


def _read_inputs(path: Path) -> dict[str, str]:
    try:
        values = json.loads(read_text(path))
    except ValueError:
        values = None
    if not (isinstance(values, dict) and "corpus" in values and set(values) <= {*_DESCRIPTIONS, "source"}):
        raise EslError(f"{path} exists, and `esl inputs` did not write it. Choose another folder.")
    return values
