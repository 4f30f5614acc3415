"""Settings in a form that does not depend on where the project lies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.files import read_text
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.paths import PATH_KEYS
from esl_lab.lab.specs.systems import System


def portable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with each file's name and a hash of its text in the place of its path."""

    def one(key: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return portable(value)
        if isinstance(value, list):
            return [portable(item) if isinstance(item, Mapping) else item for item in value]
        if key.rpartition(".")[2] in PATH_KEYS and isinstance(value, str) and Path(value).is_absolute():
            return f"{Path(value).name} ({digest_of(read_text(value))[:12]})"
        return value

    return {key: one(key, value) for key, value in sorted(values.items())}


def recipe_of(spec: Spec, system: System) -> str:
    """What a result file of format version 1 knew a system by: a hash of what the spec says about it."""
    options = system.options.model_dump(include={"seeds", "train_sentences", "dev_only", "score_train"})
    files = [[Path(name).name for name in getattr(spec.corpus, part)] for part in ("train", "dev", "test")]
    corpus = (spec.corpus_name, files, spec.n_folds, spec.folds)
    return digest_of(spec.task, corpus, options, portable(system.settings))[:16]
