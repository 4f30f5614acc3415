"""`esl predict`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from esl_lab.cli.options import Encoding, ModelArgument


def command(
    model: ModelArgument,
    file: Annotated[
        str, Argument(metavar="FILE", help="With or without answers; - is standard input.")
    ] = "-",
    lines: Annotated[bool, Option("--lines", help="Each line of FILE is a tokenised sentence.")] = False,
    known: Annotated[bool, Option("--known", help="Keep the tags in FILE, and fill in each _.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add by how much each answer leads.")] = False,
    n_best: Annotated[
        int | None, Option(min=1, metavar="N", help="Print N tag sequences as JSON lines.")
    ] = None,
    jobs: Annotated[
        int | None, Option("--jobs", "-j", min=1, metavar="N", help="By default, one a core.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write FILE with the model's predictions, in its own format, to standard output."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.files import text_chunks
    from esl_lab.model import Model
    from esl_lab.streaming import predict_stream

    name = "standard input" if file == "-" else file
    with (
        announcing_compilation(),
        nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source,
    ):
        chunks = text_chunks(source, name, encoding)
        sys.stdout.writelines(
            predict_stream(Model.load(model), chunks, name, jobs, lines, known, confidence, n_best)
        )
