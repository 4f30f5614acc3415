"""The `esl` command. Each subcommand is a module, imported only when it is asked for."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from esl_lab.advice import advising
from esl_lab.cli.interrupts import prompt_interrupts
from esl_lab.errors import EslError, EslWarning, suggestion

# Each name is a module here, with a `command` function or, for subcommands, a typer `app`.
COMMANDS = {
    "run": "Train and compare the systems of a spec",
    "tune": "Search for each system's best settings",
    "init": "Write a first spec, or a whole project, for your own corpus",
    "schema": "Print the JSON Schema with which editors complete specs",
    "train": "Train one model on a file",
    "export": "Write one of a spec's systems as a model file",
    "predict": "Write a file back with a model's predictions",
    "evaluate": "Score predictions against gold answers",
    "templates": "Print a model's templates",
    "explain": "Show why a model predicted what it did",
    "compare": "Test the difference between two runs, two prediction files, or one of each",
    "update": "Run whatever in experiments/ has no up-to-date result",
    "results": "Write result files from runs that have finished",
    "report": "Rebuild reports/ from the result files",
    "status": "Name the results that are out of date",
    "reproduce": "Train afresh, and check the figures against the result files",
    "inputs": "Hash what specs depend on, for the DVC pipelines",
    "fingerprints": "Check that an edit to the library changed no behaviour",
    "data": "List, fetch and check corpora",
    "notebooks": "Open the notebooks in JupyterLab",
    "ui": "Open the tracked runs in MLflow",
}

INTERRUPTED = 130


def _help() -> str:
    commands = "\n".join(f"  {name:<13} {summary}" for name, summary in COMMANDS.items())
    return (
        "Usage: esl COMMAND [OPTIONS]\n\n"
        "  A workbench for entropy-guided structure learning. Try: esl run sample\n\n"
        f"Commands:\n{commands}\n\n"
        "`esl COMMAND --help` describes a command, and `esl --version` gives the version."
    )


def _dispatch(arguments: Sequence[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "help"):
        print(_help())
        return
    if name == "--version":
        print("esl-lab", import_module("importlib.metadata").version("esl-lab"))
        return
    if name not in COMMANDS:
        raise EslError(f"unknown command {name!r}. {suggestion(name, COMMANDS)}")
    command = load_command(name)
    with advising(_options_of(command, arguments[1:])):
        command(list(arguments[1:]), f"esl {name}", help_option_names=["-h", "--help"])


def load_command(name: str) -> Any:
    """The click command for one of `COMMANDS`."""
    import typer

    module = import_module(f"esl_lab.cli.{name}")
    app = getattr(module, "app", None)
    if app is None:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command()(module.command)
    return typer.main.get_command(app)


def _options_of(command: Any, arguments: Sequence[str]) -> list[str]:
    """The options of a click command, or of the subcommand that the arguments name."""
    if arguments:
        command = getattr(command, "commands", {}).get(arguments[0], command)
    return [spelling for parameter in command.params for spelling in parameter.opts]


@contextmanager
def _printing_notes() -> Iterator[None]:
    """Print each `EslWarning` once, as a plain line on standard error."""
    printed: set[str] = set()
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **output: Any) -> None:
        if not issubclass(category, EslWarning):
            show_others(message, category, *place, **output)
        elif str(message) not in printed:
            printed.add(str(message))
            print(f"note: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.simplefilter("always", EslWarning)
        warnings.showwarning = show
        yield


def run_command(arguments: Sequence[str]) -> int:
    """Do what `esl` does with these arguments, and return its exit status."""
    try:
        try:
            with _printing_notes():
                _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain of it once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (EslError, OSError, MemoryError) as error:
        print(f"error: {_in_words(error)}", file=sys.stderr)
        return 1
    return 0


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def main() -> None:
    # Corpora are written as UTF-8 with LF line ends, whatever the locale and the platform.
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    # Importing numba and MLflow makes a million lasting objects, which the collector would walk again and
    # again, and once more on exit.
    gc.set_threshold(100_000)
    with prompt_interrupts(INTERRUPTED):
        status = run_command(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
