"""Writing the spec that holds each system's best settings. What its user has added to it stays."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from filelock import FileLock

from esl_lab.errors import EslError
from esl_lab.files import atomic_write, read_text
from esl_lab.home import esl_home
from esl_lab.lab.identity.settings import file_digests
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.keys import ABSENT, assign, remove, split_key, value_at
from esl_lab.lab.specs.layers import find_spec
from esl_lab.lab.specs.paths import relative_path, with_relative_paths
from esl_lab.lab.specs.sections import SpecKeys, SystemKeys
from esl_lab.lab.specs.tuned import TUNED_HEADER
from esl_lab.lab.specs.yaml_text import dump_yaml, parse_yaml, updated_yaml
from esl_lab.lab.studies.tuning import StudyResult
from esl_lab.outputs import check_writable


def _has_other_corpus(spec: Spec) -> bool:
    changes = {key for key in spec.overrides if split_key(key)[0] == "corpus"} - {"corpus.path"}
    if spec.listed_as and isinstance(spec.overrides.get("corpus", ""), str):
        # These only pick one of the spec's own corpora.
        changes -= {"corpus", "corpus.name"}
    return bool(changes)


def _head(spec: Spec, folder: Path) -> dict[str, Any]:
    """The keys that say which spec and corpus were tuned."""
    head: dict[str, Any] = {
        "extends": spec.path.stem if spec.is_builtin else relative_path(spec.path, folder)
    }
    if _has_other_corpus(spec):
        head["corpus"] = {
            key: value if key in ("name", "encoding", "language") else relative_path(value, folder)
            for key, value in spec.corpus.model_dump(exclude_defaults=True).items()
        }
    elif spec.listed_as:
        head["corpus"] = spec.listed_as
    return head


def tuned_path(spec: Spec, output: Path | None = None) -> Path:
    """Beside the spec, or in the working folder for a built-in one. It is never a file of another purpose."""
    # What won on another corpus must not replace the settings that the spec takes up.
    stem = f"{spec.stem}.{Path(spec.corpus_name).stem}" if _has_other_corpus(spec) else spec.stem
    path = output or (Path() if spec.is_builtin else spec.path.parent) / f"{stem}.tuned.yaml"
    check_writable(path)
    if path.resolve() in [Path(layer.name).resolve() for layer in spec.layers if layer.text]:
        raise EslError(f"{path} is part of the spec that is being tuned. Choose another file with -o.")
    if path.exists():
        if TUNED_HEADER not in read_text(path):
            raise EslError(f"{path} exists, and `esl tune` did not write it. Choose another file with -o.")
        if not _is_for(spec, path):
            raise EslError(
                f"{path} holds the settings of another spec or corpus. Choose another file with -o."
            )
    return path


def _is_for(spec: Spec, path: Path) -> bool:
    earlier = parse_yaml(read_text(path), str(path))
    if not isinstance(earlier, dict) or earlier.get("corpus") != _head(spec, path.parent).get("corpus"):
        return False
    try:
        return find_spec(str(earlier.get("extends")), path.parent).samefile(spec.path)
    except EslError:
        return False


def _best_values(spec: Spec, study: StudyResult) -> dict[str, Any]:
    """What won, by dotted key, with the model settings that `--set` fixed while it did."""
    system, values = study.system, {}
    for key, value in spec.overrides.items():
        key = key.removeprefix(f"systems.{system.key}.")
        is_model_setting = split_key(key)[0] not in (*SpecKeys.model_fields, *SystemKeys.model_fields, "seed")
        if is_model_setting and system.has(key):
            values[key] = value
    # Trial 0's null may stand for a default, such as a window, that cannot be written so.
    best = study.best
    values |= {k: v for k, v in best.user_attrs["settings"].items() if best.number or v is not None}
    if windows := [key for key in values if key.startswith("basic_features.")]:
        # One file's basic features replace another's whole, so they are tuned as a whole.
        whole = {"basic_features": system.settings.get("basic_features") or {}}
        for key in windows:
            whole = assign(whole, key, values.pop(key))
        values |= whole
    return values


def _updated_entry(
    entry: dict[str, Any], spec: Spec, study: StudyResult, folder: Path
) -> tuple[dict, list[str]]:
    """A system's entry with the study's results, and the settings that are left as the user has them."""
    entry = deepcopy(entry)
    best = _best_values(spec, study)
    chose = with_relative_paths(best, folder)
    earlier = entry.get("study") or {}
    for key, value in earlier.get("chose", {}).items():
        if value_at(entry, key) == value:
            remove(entry, key)
    # What is left is the user's, unless version 0.1.0 wrote the entry: it noted only the number of trials.
    edited = []
    if earlier or "trials" not in entry:
        edited = [key for key, value in chose.items() if value_at(entry, key) not in (ABSENT, value)]
    for key, value in chose.items():
        if key not in edited:
            remove(entry, key)
            entry = assign(entry, key, value)
    (written,) = (system for system in spec.as_written().declared if system.key == study.system.key)
    replacing = {key: value for key in chose if (value := value_at(written.settings, key)) is not ABSENT}
    record = {
        "key": study.key[:16],
        "corpus": study.corpus,
        "dev_sentences": study.n_dev_sentences,
        "kind": written.kind,
        "chose": chose,
    }
    if files := file_digests(best):
        record["files"] = files
    if replacing:
        record["replacing"] = with_relative_paths(replacing, folder)
    return entry | {"trials": study.n_earlier_trials + len(study.trials), "study": record}, edited


def _has_gone_further(entry: dict[str, Any], study: StudyResult) -> bool:
    """Whether the entry comes from more trials of what is, for all that is known, the same study."""
    earlier = entry.get("study") or {}
    is_same = earlier.get("key", "") in ("", study.key[:16]) and earlier.get("corpus") in (None, study.corpus)
    return is_same and entry.get("trials", 0) > study.n_earlier_trials + len(study.trials)


def write_tuned_spec(spec: Spec, study: StudyResult, path: Path) -> str | None:
    """Set one system's entry, and leave the rest of the file as it is. Returns anything to tell the user."""
    key = study.system.key
    with FileLock(esl_home() / "tuned.lock"):
        text = read_text(path) if path.exists() else ""
        values = parse_yaml(text, str(path)) or _head(spec, path.parent)
        systems = values.get("systems") or {}
        entry = systems.get(key) or {}
        if _has_gone_further(entry, study):
            return (
                f"{path} keeps the settings of {key} that {entry['trials']} trials chose. To replace them, "
                "ask for as many trials, or delete that entry."
            )
        entry, edited = _updated_entry(entry, spec, study, path.parent)
        values["systems"] = systems | {key: entry}
        text = updated_yaml(text, values) if text else f"{TUNED_HEADER}\n{dump_yaml(values)}"
        with atomic_write(path) as file:
            file.write(text.encode())
    if edited:
        return f"{path} keeps your own {', '.join(edited)} for {key}. Delete that to take the study's."
    return None
