"""An encoder's files: finding them in a folder or on the Hugging Face Hub, and fetching them."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

from esl_lab.errors import EslError
from esl_lab.files import read_text
from esl_lab.pretrained.checksums import (
    DESCRIPTION_PATTERNS,
    WEIGHT_PATTERNS,
    checksum_of,
    find_by_checksum,
    place_of_copy,
    weight_files,
)

_CONFIG = "config.json"
_LIBRARIES = ("torch", "transformers", "huggingface_hub")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def has_libraries() -> bool:
    return all(find_spec(library) for library in _LIBRARIES)


def require_libraries(name: str) -> None:
    if not has_libraries():
        raise EslError(
            f"the encoder {name} needs PyTorch and transformers. "
            "In your clone of ESL Lab, run: pip install '.[encoders]', or uv sync --extra encoders"
        )


def is_folder(name: str, revision: str | None = None, within: Path = Path()) -> bool:
    """Whether an encoder's name is a path: no name on the Hub is written so, or there is such a folder.

    Only the Hub has commits, so a model that records one never takes a folder that happens to have its name.
    """
    return not _HUB_NAME.fullmatch(name) or (not is_commit(revision) and (within / name).is_dir())


def is_commit(revision: str | None) -> bool:
    return re.fullmatch("[0-9a-f]{40}", revision or "") is not None


def is_exact(revision: str | None) -> bool:
    """Whether a revision is a commit or a folder's checksum, and so always means the same files."""
    return re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", revision or "") is not None


def exact_revision(name: str, revision: str | None, fetch: bool = True) -> str:
    """A folder's checksum, or the commit that a branch or tag stood for when it was downloaded."""
    if is_folder(name, revision):
        return checksum_of(_own_folder(name, revision))
    if revision and is_commit(revision):
        return revision
    return _hub_folder(name, revision, fetch).name


def folder_of(name: str, revision: str, fetch: bool = True) -> Path:
    """The folder of an exact revision. One from the Hub may as yet hold only the configuration."""
    return _own_folder(name, revision) if is_folder(name, revision) else _hub_folder(name, revision, fetch)


def is_at_hand(name: str, revision: str) -> bool:
    """Whether an exact revision is on this machine, with its weights."""
    try:
        return bool(weight_files(folder_of(name, revision, fetch=False)))
    except EslError:
        return False


def whole_folder(name: str, revision: str) -> Path:
    """The folder of an exact revision, whose weights are fetched if need be."""
    folder = folder_of(name, revision)
    if not weight_files(folder):
        if is_folder(name, revision):
            raise EslError(f"{name} holds no weights: it lacks model.safetensors")
        download(name, revision)
    return folder


def _own_folder(name: str, checksum: str | None) -> Path:
    if checksum and (found := find_by_checksum(name, checksum)):
        return found
    folder = Path(name).expanduser()
    if checksum:
        state = "has changed" if folder.is_dir() else "is missing"
        raise EslError(
            f"the encoder's folder {name} {state}. Put the one with the checksum {checksum[:12]} there, "
            f"or in the working folder as {folder.name}, or train again."
        )
    if not folder.is_dir():
        raise EslError(f"the encoder {name} is neither a folder nor a name on the Hugging Face Hub")
    if not (folder / _CONFIG).is_file():
        raise EslError(f"{name} holds no encoder: it lacks {_CONFIG}, which `save_pretrained` writes")
    return folder


def _hub_folder(name: str, revision: str | None, fetch: bool) -> Path:
    """What is downloaded already is used without asking the Hub, so that results do not move with it."""
    if revision and is_commit(revision) and (copy := place_of_copy(name, revision)).is_dir():
        return copy
    require_libraries(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, _CONFIG, revision=revision)
        if not isinstance(config, str):
            config = hf_hub_download(name, _CONFIG, revision=revision, local_files_only=not fetch)
    except Exception as error:
        raise _not_fetched(name, revision, error) from error
    return Path(config).parent


def download(name: str, commit: str) -> None:
    """Fetch the tokeniser and one form of the weights, and none of the repository's code."""
    from huggingface_hub import snapshot_download

    def fetch(*patterns: str) -> Path:
        return Path(snapshot_download(name, revision=commit, allow_patterns=patterns, ignore_patterns="*/*"))

    try:
        # The weights come last, so that a folder with weights is whole.
        folder = fetch(*DESCRIPTION_PATTERNS)
        for pattern in WEIGHT_PATTERNS:
            if weight_files(fetch(pattern)):
                return
    except Exception as error:
        raise _not_fetched(name, commit, error) from error
    raise EslError(f"the encoder {name} has no weights for PyTorch in {folder}")


def _not_fetched(name: str, revision: str | None, error: Exception) -> EslError:
    """The Hub's client raises its own errors, its HTTP library's and the system's. All mean the same here."""
    command = f"hf download {name}" + (f" --revision {revision}" if revision else "")
    return EslError(
        f"the encoder {name} is not on this machine, and could not be fetched ({first_line(error)}). "
        f"Check its name and the network, or fetch it with: {command}"
    )


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def depth_and_width(name: str, folder: Path) -> tuple[int, int]:
    """How many layers an encoder has, and how long its vectors are."""
    try:
        config = json.loads(read_text(folder / _CONFIG))
        if "num_hidden_layers" in config and "hidden_size" in config:
            # Importing transformers takes seconds, which a run with a full cache need not spend.
            return int(config["num_hidden_layers"]), int(config["hidden_size"])
        require_libraries(name)
        from transformers import AutoConfig

        config = AutoConfig.from_pretrained(os.fspath(folder), trust_remote_code=False)
        return config.num_hidden_layers, config.hidden_size
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise EslError(f"{name} cannot be used as an encoder: {first_line(error)}") from error
