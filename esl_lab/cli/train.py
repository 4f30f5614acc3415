"""`esl train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from esl_lab.cli.options import (
    Allow,
    Columns,
    Encoding,
    Inputs,
    Language,
    Overrides,
    Target,
    TaskArgument,
    settings_from,
)


def command(
    task: TaskArgument,
    file: Annotated[Path, Argument(metavar="FILE", help="The annotated training corpus.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to write the model.")],
    features: Annotated[
        str | None, Option(metavar="KIND", help="efg (the default), manual, kernel or basic.")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the epoch that is best on this file.")
    ] = None,
    start: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Continue training this model.")
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    overrides: Overrides = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
    track: Annotated[bool, Option("--track/--no-track", help="Log the run in MLflow.")] = True,
) -> None:
    """Train one model on a file."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.training import train_file

    settings = settings_from(
        overrides, features=features, columns=columns, inputs=inputs, target=target, allow=allow
    )
    with announcing_compilation():
        train_file(task, file, output, settings, dev, encoding, track, start, language)
