"""`esl fingerprints`."""

from typing import Annotated

from typer import Option

from esl_lab.errors import EslError


def command(
    record: Annotated[
        bool, Option("--record", help="Record the new fingerprints as the right ones.")
    ] = False,
) -> None:
    """Train briefly on made-up data, and name the parts of the library whose behaviour has changed."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.identity.behaviour import changed_probes, record_fingerprints

    with announcing_compilation():
        changed = changed_probes()
    print("\n".join(changed) or "The library behaves as recorded.")
    if record:
        record_fingerprints()
    elif changed:
        raise EslError("these parts behave otherwise than recorded. If you meant them to, add --record.")
