"""Tasks: each brings candidates, basic features, a decoder, a loss and a metric."""

from importlib import import_module
from typing import TYPE_CHECKING

from esl_lab.errors import SettingsError, suggestion

if TYPE_CHECKING:
    from esl_lab.tasks.base import Task

# Imported on first use, so that a command loads one task's kernels only.
TASKS = {
    "pos": "esl_lab.tasks.tagging.pos:PosTask",
    "parse": "esl_lab.tasks.parsing.task:ParseTask",
    "chunk": "esl_lab.tasks.tagging.chunk:ChunkTask",
}


def task_class(name: str) -> type["Task"]:
    if name not in TASKS:
        raise SettingsError("task", f"unknown task {name!r}. {suggestion(str(name), TASKS)}")
    module, _, attribute = TASKS[name].partition(":")
    return getattr(import_module(module), attribute)
