"""`esl templates`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from esl_lab.cli.options import Allow, AsJson, Columns, Encoding, Inputs, ModelArgument, Target, load_model


def command(
    model: ModelArgument,
    as_json: AsJson = False,
    crfpp: Annotated[bool, Option("--crfpp", help="Print the templates in CRF++'s format.")] = False,
    data: Annotated[
        Path | None,
        Option(
            "--crfpp-data", metavar="FILE", help="Print FILE with the columns that the CRF++ templates read."
        ),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print a model's templates, as a file for `features.templates` that trains the same model again."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.formats import read_corpus, render_corpus
    from esl_lab.crfpp import crfpp_columns, crfpp_templates

    with announcing_compilation():
        loaded = load_model(model, columns, inputs, target, allow)
        if data:
            print(render_corpus(crfpp_columns(loaded, read_corpus(data, encoding, loaded.language))), end="")
        elif as_json:
            print(json.dumps(loaded.templates, default=asdict, indent=2))
        else:
            print(crfpp_templates(loaded) if crfpp else loaded.template_file(), end="")
