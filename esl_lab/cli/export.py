"""`esl export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from esl_lab.cli.options import Overrides, SpecArgument


def command(
    spec: SpecArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to write the model.")],
    system: Annotated[
        str | None, Option("--system", metavar="NAME", help="Which system, if the spec has several.")
    ] = None,
    corpus: Annotated[
        str | None, Option("--corpus", metavar="NAME", help="Which corpus, if the spec lists several.")
    ] = None,
    overrides: Overrides = None,
    force: Annotated[bool, Option("--force", help="Train even if a finished run has the model.")] = False,
) -> None:
    """Write one of a spec's systems as a model file, with its tuned settings and its first seed.

    The model of a finished run is copied. If there is none, one is trained, and is not scored on test data.
    """
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.export import export_model
    from esl_lab.lab.runner import describe
    from esl_lab.lab.specs import load_spec

    with announcing_compilation():
        record = export_model(load_spec(spec, overrides or (), corpus=corpus), output, system, force)
    print(f"Wrote {output}: {describe(record)}, run {record.run_id}", file=sys.stderr)
