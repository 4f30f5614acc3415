"""`esl templates`."""

import json
from dataclasses import asdict

from esl_lab.cli.options import AsJson, ModelArgument


def command(model: ModelArgument, as_json: AsJson = False) -> None:
    """Print a model's templates, in the format that `features.templates` reads."""
    from esl_lab.lab.records import templates_text
    from esl_lab.lab.timing import announcing_compilation
    from esl_lab.model import Model

    with announcing_compilation():
        templates = Model.load(model).templates
    if as_json:
        print(json.dumps(templates, default=asdict, indent=2))
    else:
        print(templates_text(templates), end="")
