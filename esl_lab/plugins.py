"""Users' own attributes and tasks. A model stores only their names, so loading one runs no code from it."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from esl_lab.errors import EslError

FunctionT = TypeVar("FunctionT", bound=Callable[[str], Any])
ClassT = TypeVar("ClassT", bound=type)

ATTRIBUTES: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {}
TASKS: dict[str, Any] = {}
HINT = "If it is your own, register it first, or name its file in ESL_PLUGINS."


class Unregistered(EslError):
    """A name that no plugin has registered. A model file that holds one is not damaged."""


def attribute(function: FunctionT) -> FunctionT:
    """Make a function of one string an attribute of any column: `def vowels(word)` gives `word.vowels`."""
    ATTRIBUTES[function.__name__] = lambda words: [str(function(word)) for word in words]
    return function


def task(task_class: ClassT) -> ClassT:
    """Make a subclass of `Task` available under its `name`."""
    TASKS[task_class.name] = task_class  # type: ignore[attr-defined]
    return task_class


def plugin_files() -> list[Path]:
    return [Path(name) for name in os.environ.get("ESL_PLUGINS", "").split(os.pathsep) if name]


def load_plugins() -> None:
    for path in plugin_files():
        _load(path.resolve())


@cache
def _load(path: Path) -> None:
    spec = spec_from_file_location(f"esl_plugin_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise EslError(f"ESL_PLUGINS names {path}, which is not a Python file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
