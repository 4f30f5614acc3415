"""Users' own attributes, tasks, metrics, learners and feature generators, and the names that they need.

A model stores only their names, so loading one runs no code from it.
"""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from esl_lab.errors import EslError, SettingsError

FunctionT = TypeVar("FunctionT", bound=Callable[[str], Any])
ClassT = TypeVar("ClassT", bound=type)

ATTRIBUTES: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {}
TASKS: dict[str, Any] = {}
LEARNERS: dict[str, Any] = {}
GENERATORS: dict[str, Any] = {}
METRICS: dict[str, Any] = {}
SOURCES: dict[type, bytes | None] = {}
"""The file that defined each registered class, as it was at that moment. One from a notebook has none."""
HINT = "If it is your own, register it first, or name its file in ESL_PLUGINS."

_loaded_sources: dict[Path, bytes] = {}

# Imported on first use, so that `esl --help` does not wait for numba.
_OFFERED = {
    "arrays": ("members_of", "offsets_of", "owners_of"),
    "compiled.kernels": ("kernel",),
    "compiled.structs": ("Struct",),
    "corpus.table": ("Column", "Corpus"),
    "features.rows": ("BasicFeature", "Family", "Rows", "TrainingRows"),
    "learners.base": ("Learner",),
    "learners.problem": ("Problem", "difference", "weighted_score"),
    "learners.stage": ("Stage",),
    "metrics.evaluation": ("Evaluation", "Metric"),
    "tasks.base": ("Task",),
    "tasks.columns": ("ColumnDefaults",),
    "tasks.lexicon": ("Lexicon",),
    "tasks.plain.task": ("PlainSettings", "PlainTask"),
    "tasks.settings": ("Settings",),
    "tasks.tagging.problem": ("token_rows",),
    "tasks.windows": ("window_features", "window_layout", "window_of"),
}
_HOMES = {name: module for module, names in _OFFERED.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"esl_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])


class PluginMismatch(EslError):
    """A plugin is missing, or is not the one that a model was trained with. The model's file is sound."""


class MissingPlugin(SettingsError, PluginMismatch):
    """A setting names a task, learner or generator that is not registered."""


def attribute(function: FunctionT) -> FunctionT:
    """Make a function of one string an attribute of any column: `def vowels(word)` gives `word.vowels`.

    Parameters
    ----------
    function
        It is called once for each distinct string, and its name is the attribute's.

    Examples
    --------
    >>> @plugins.attribute
    ... def last_letter(word):
    ...     return word[-1]
    >>> model = Model("pos", basic_features={"word.last_letter": 0})
    """
    ATTRIBUTES[function.__name__] = lambda words: [str(function(word)) for word in words]
    return function


def task(task_class: ClassT) -> ClassT:
    """Make a subclass of `PlainTask` or `Task` available under its `name`.

    Parameters
    ----------
    task_class
        The class. Use this function as its decorator.

    Examples
    --------
    See docs/guides/own-structure.md.
    """
    return _register(TASKS, task_class)


def learner(learner_class: ClassT) -> ClassT:
    """Make a subclass of `Learner` available under its `name`, as a value of `learner.kind`.

    Parameters
    ----------
    learner_class
        The class. Use this function as its decorator.

    Examples
    --------
    See "Your own learner" in docs/learners.md.
    """
    return _register(LEARNERS, learner_class)


def generator(generator_class: ClassT) -> ClassT:
    """Make a subclass of `FeatureGenerator` available under its `kind`, as a value of `features.kind`.

    Parameters
    ----------
    generator_class
        The class. Use this function as its decorator.

    Examples
    --------
    See docs/generators.md.
    """
    kind = getattr(generator_class, "model_fields", {}).get("kind")
    if kind is None or not isinstance(kind.default, str):
        raise EslError(f'{generator_class.__name__} must be a feature generator with `kind: str = "NAME"`')
    return _register(GENERATORS, generator_class, kind.default)


def metric(metric_class: ClassT) -> ClassT:
    """Make a subclass of `Metric` available under its `name`.

    Parameters
    ----------
    metric_class
        The class. Use this function as its decorator.

    Examples
    --------
    >>> @plugins.metric
    ... class Exact(plugins.Metric):
    ...     name = "exact"
    ...
    ...     def count(self, gold, predicted):
    ...         return gold == predicted, 1
    ...
    ...     def score(self, totals):
    ...         return 100 * totals[0] / totals[1]
    """
    return _register(METRICS, metric_class)


def _register(registry: dict[str, Any], new_class: ClassT, name: str | None = None) -> ClassT:
    name = name or getattr(new_class, "name", None)
    if not isinstance(name, str):
        raise PluginMismatch(f'the plugin {new_class.__name__} needs a name, as in name = "mine"')
    if isabstract(new_class):
        missing = ", ".join(sorted(getattr(new_class, "__abstractmethods__", ())))
        raise PluginMismatch(f"the plugin {new_class.__name__} lacks these methods: {missing}")
    if name in registry and _is_built_in(registry[name]) and not _is_built_in(new_class):
        raise PluginMismatch(f"{name!r} is built in, so the plugin {new_class.__name__} needs another name")
    registry[name] = new_class
    file = getattr(sys.modules.get(new_class.__module__), "__file__", None)
    SOURCES[new_class] = Path(file).read_bytes() if file and Path(file).is_file() else None
    return new_class


def _is_built_in(registered: type) -> bool:
    return registered.__module__.startswith("esl_lab.")


def plugin_files() -> list[Path]:
    return [Path(name) for name in os.environ.get("ESL_PLUGINS", "").split(os.pathsep) if name]


def load_plugins() -> None:
    """Run each file of `ESL_PLUGINS` that is new to this process, or has been edited since it ran."""
    for path in map(Path.resolve, plugin_files()):
        if path.suffix != ".py" or not path.is_file():
            raise EslError(f"ESL_PLUGINS names {path}, which is not a Python file")
        source = path.read_bytes()
        if _loaded_sources.get(path) != source:
            module = ModuleType(f"esl_plugin_{path.stem}")
            module.__file__ = str(path)
            sys.modules[module.__name__] = module
            # An import would use cached bytecode, which misses an edit made within the same second.
            exec(compile(source, path, "exec"), vars(module))
            _loaded_sources[path] = source
