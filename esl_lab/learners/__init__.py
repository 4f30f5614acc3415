"""Learners: each fits the stages that a task describes, and knows nothing else about the task."""

from importlib import import_module
from typing import TYPE_CHECKING

from esl_lab import plugins
from esl_lab.errors import suggestion

if TYPE_CHECKING:
    from esl_lab.learners.base import Learner

# Each is a module of this package, which registers its learner when it is first asked for.
BUILT_IN_LEARNERS = ("perceptron", "mira", "crf")


def learner_class(kind: str) -> type["Learner"]:
    """The learner that `learner.kind` names."""
    if kind in BUILT_IN_LEARNERS:
        import_module(f"{__name__}.{kind}")
    else:
        plugins.load_plugins()
    if kind not in plugins.LEARNERS:
        known = dict.fromkeys([*BUILT_IN_LEARNERS, *plugins.LEARNERS])
        raise plugins.PluginMismatch(f"unknown kind {kind!r}. {suggestion(kind, known)}")
    return plugins.LEARNERS[kind]
