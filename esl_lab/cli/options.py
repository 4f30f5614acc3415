"""Arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from esl_lab.tasks import TASKS

if TYPE_CHECKING:
    from esl_lab.model import Model

SpecArgument = Annotated[str, Argument(metavar="SPEC", help="A YAML file, or the name of a built-in spec.")]
TaskArgument = Annotated[str, Argument(metavar="TASK", help=f"One of: {', '.join(TASKS)}.")]
TaskOption = Annotated[
    str | None, Option("--task", metavar="TASK", help="The task. By default, it is judged from the answers.")
]
ModelArgument = Annotated[Path, Argument(metavar="MODEL", help="A model file.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated.")
]
Systems = Annotated[
    list[str] | None, Option("--system", metavar="NAME", help="Only this system. May be repeated.")
]
Corpora = Annotated[
    list[str] | None, Option("--corpus", metavar="NAME", help="Only this listed corpus. May be repeated.")
]
Jobs = Annotated[
    int,
    Option("--jobs", "-j", min=1, metavar="N", envvar="ESL_JOBS", help="Worker processes on this machine."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="The text encoding of the files that are read.")
]
Language = Annotated[
    str | None,
    Option("--language", metavar="CODE", help="For text that is not cut into tokens, such as en or pt."),
]
Columns = Annotated[
    str | None, Option("--columns", metavar="A,B", help="A name for each of the file's columns, in order.")
]
Inputs = Annotated[
    str | None, Option("--inputs", metavar="A,B", help="The columns to read, by name or number.")
]
Target = Annotated[
    str | None, Option("--target", metavar="COLUMN", help="The answers, by name, by number or as misc:KEY.")
]
Allow = Annotated[
    str | None,
    Option("--allow", metavar="A,B", help="Accept data that would be refused: misfit, overlap or unsplit."),
]


def load_model(
    path: Path, columns: str | None, inputs: str | None, target: str | None, allow: str | None
) -> "Model":
    """A stored model, set to read files as the options say."""
    from esl_lab.model import Model

    return Model.load(path).reading(columns, inputs, target, allow or ())


def settings_from(overrides: Sequence[str] | None, **options: Any) -> dict[str, Any]:
    """Model settings from the options that were given, and then from `--set`."""
    from esl_lab.lab.specs.keys import assign, parse_overrides

    settings = {key: value for key, value in options.items() if value is not None}
    for key, value in parse_overrides(overrides or ()).items():
        settings = assign(settings, key, value)
    return settings
