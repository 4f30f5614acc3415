"""`esl init`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from esl_lab.cli.options import Allow, Columns, Encoding, Inputs, Language, Target, TaskOption, settings_from
from esl_lab.errors import EslError


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="The annotated training corpus.")],
    dev: Annotated[Path | None, Option(metavar="FILE", help="Development data.")] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Test data.")] = None,
    task: TaskOption = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="SPEC", help="The spec to write. By default, FILE's name with .yaml."
        ),
    ] = None,
    project: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Make a project there, with the spec, a DVC pipeline and notebooks."),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
) -> None:
    """Look at a corpus, and write a spec that compares EFG, manual templates and a kernel on it."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.specs.starter import write_starter_spec

    name = Path(file.name.removesuffix(".gz")).stem + ".yaml"
    if project:
        from esl_lab.lab.projects.scaffold import spec_path, write_project

        if output:
            raise EslError("--project puts the spec in the project's experiments/, so leave out -o")
        output = spec_path(project, name)
    output = output or Path(name)
    files = {part: path for part, path in {"train": file, "dev": dev, "test": test}.items() if path}
    given = settings_from(None, columns=columns, inputs=inputs, target=target, allow=allow)
    with announcing_compilation():
        findings, summary = write_starter_spec(
            output, files, task, given, encoding, language, is_tuned=bool(project)
        )
    if project:
        write_project(project, output)
    for found in findings:
        for warning in found.warnings:
            print(
                f"warning: {warning if warning.startswith(found.file) else f'{found.file}: {warning}'}",
                file=sys.stderr,
            )
    first = findings[0]
    print(f"The task is {first.task}. {summary}", file=sys.stderr)
    if project:
        print(f"Next: cd {shlex.quote(str(project))} && dvc repro", file=sys.stderr)
    else:
        print(f"Next: esl run {shlex.quote(str(output))}", file=sys.stderr)
    print(project or output)
