"""Spelling the option that mends an error as its reader can give it: to a command, in a spec or in Python."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

_SPEC_KEYS = {"encoding": "corpus.encoding", "language": "corpus.language"}

# The options of the command that is running, or `None` in Python. All threads share them.
_options: Collection[str] | None = None


@contextmanager
def advising(options: Collection[str]) -> Iterator[None]:
    """Meanwhile, advice is for a command with these options, such as `--target`."""
    global _options
    before, _options = _options, options
    try:
        yield
    finally:
        _options = before


def in_python() -> bool:
    """Whether the reader called the library, and not a command."""
    return _options is None


def offers(name: str) -> bool:
    """Whether the running command has the option `--name`."""
    return _options is not None and f"--{name}" in _options


def option(name: str, value: object) -> str:
    """A model setting or a reading option, as in `--target 2`, `--set target=2` or Python's `target=2`."""
    if in_python():
        return f"{name}={value!r}"
    if offers(name):
        return f"--{name} {value}"
    key = _SPEC_KEYS.get(name, name)
    return f"--set {key}={value}" if offers("set") else f"the setting `{key}: {value}`"
