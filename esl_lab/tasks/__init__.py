"""Tasks: each brings candidates, basic features, a decoder, a loss and a metric."""

from importlib import import_module
from typing import TYPE_CHECKING

from esl_lab import plugins
from esl_lab.errors import SettingsError, suggestion

if TYPE_CHECKING:
    from esl_lab.tasks.base import Task

# Imported on first use, so that a command loads one task's kernels only.
TASKS = {
    "pos": "esl_lab.tasks.tagging.pos:PosTask",
    "parse": "esl_lab.tasks.parsing.task:ParseTask",
    "chunk": "esl_lab.tasks.tagging.chunk:ChunkTask",
    "clause": "esl_lab.tasks.spans.clause:ClauseTask",
    "coref": "esl_lab.tasks.coref.task:CorefTask",
    "quote": "esl_lab.tasks.quote.task:QuoteTask",
    "lemma": "esl_lab.tasks.lemma.task:LemmaTask",
}
# For a task with several methods, which the `method` setting names. The first is the one in `TASKS`.
METHODS = {
    "chunk": {
        "viterbi": TASKS["chunk"],
        "filter_rank": "esl_lab.tasks.spans.chunk:SpanChunkTask",
        "greedy": "esl_lab.tasks.tagging.greedy:GreedyChunkTask",
    }
}


def task_class(name: str, method: object = None) -> type["Task"]:
    plugins.load_plugins()
    if name not in TASKS:
        if name in plugins.TASKS:
            return plugins.TASKS[name]
        raise plugins.MissingPlugin(
            "task", f"unknown task {name!r}. {suggestion(str(name), TASKS | plugins.TASKS)} {plugins.HINT}"
        )
    if name in plugins.TASKS:
        raise plugins.MissingPlugin("task", f"{name!r} is built in, so the plugin's task needs another name")
    home = TASKS[name]
    if method is not None and name in METHODS:
        if str(method) not in METHODS[name]:
            raise SettingsError(
                "method", f"unknown method {method!r}. {suggestion(str(method), METHODS[name])}"
            )
        home = METHODS[name][str(method)]
    module, _, attribute = home.partition(":")
    return getattr(import_module(module), attribute)


def setting_names(task: str) -> list[str]:
    """The top-level settings of the task, under any of its methods."""
    classes = [task_class(task, method) for method in (None, *METHODS.get(task, ()))]
    return list(dict.fromkeys(name for chosen in classes for name in chosen.settings_class.model_fields))
