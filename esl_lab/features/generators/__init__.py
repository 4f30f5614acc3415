"""Feature generators: each turns a family's basic features into templates, and knows no task."""

from importlib import import_module
from typing import TYPE_CHECKING

from esl_lab import plugins
from esl_lab.errors import suggestion

if TYPE_CHECKING:
    from esl_lab.features.generators.base import FeatureGenerator

# Each is a module of this package, which registers its generator when it is first asked for.
BUILT_IN_GENERATORS = ("efg", "manual", "kernel", "basic", "none")


def generator_kinds() -> list[str]:
    """The values that `features.kind` can take, with those of plugins."""
    plugins.load_plugins()
    return list(dict.fromkeys([*BUILT_IN_GENERATORS, *plugins.GENERATORS]))


def generator_class(kind: str) -> type["FeatureGenerator"]:
    """The feature generator that `features.kind` names."""
    if kind in BUILT_IN_GENERATORS:
        import_module(f"{__name__}.{kind}")
    elif kind not in generator_kinds():
        hint = suggestion(kind, generator_kinds())
        raise plugins.PluginMismatch(f"unknown kind {kind!r}. {hint} {plugins.HINT}")
    return plugins.GENERATORS[kind]
