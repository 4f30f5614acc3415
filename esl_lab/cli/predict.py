"""`esl predict`."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from esl_lab.cli.options import Allow, Columns, Encoding, Inputs, Language, ModelArgument, Target, load_model
from esl_lab.errors import EslError


def command(
    model: ModelArgument,
    file: Annotated[
        str, Argument(metavar="FILE", help="A corpus, with or without answers; - is standard input.")
    ] = "-",
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write. It replaces only an earlier output.",
        ),
    ] = None,
    text: Annotated[
        bool, Option("--text", help="Each line of FILE is raw text. Write spans as JSON lines, or CoNLL-U.")
    ] = False,
    lines: Annotated[bool, Option("--lines", help="Each line of FILE is a tokenised sentence.")] = False,
    known: Annotated[bool, Option("--known", help="Keep the tags in FILE, and fill in each _.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add by how much each answer leads.")] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a CRF's probability for each answer.")
    ] = False,
    n_best: Annotated[
        int | None, Option(min=1, metavar="N", help="Print N tag sequences as JSON lines.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", min=1, metavar="N", help="How many cores to use. By default, up to eight."),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
) -> None:
    """Write FILE with the model's predictions, in its own format."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.cli.token_count import counting_encoded_tokens
    from esl_lab.files import text_chunks
    from esl_lab.outputs import write_output
    from esl_lab.streaming import predict_stream

    name = "standard input" if file == "-" else file
    with (
        announcing_compilation(),
        counting_encoded_tokens(prints_results=output is None),
        nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source,
    ):
        if file != "-":
            _refuse_to_write_over(Path(file), output)
        chunks = text_chunks(source, name, encoding)
        pieces = predict_stream(
            load_model(model, columns, inputs, target, allow),
            chunks,
            name,
            jobs,
            lines,
            known,
            confidence,
            n_best,
            probabilities,
            text,
            language,
        )
        if output is None:
            sys.stdout.writelines(pieces)
        else:
            write_output(output, pieces)


def _refuse_to_write_over(file: Path, output: Path | None) -> None:
    """Predictions would take the place of the file's own answers, and `>> FILE` would never end."""
    try:
        destination = output.stat() if output else os.fstat(sys.stdout.fileno())
    except OSError:
        # The output does not exist yet, or standard output is no file.
        return
    if file.is_file() and os.path.samestat(file.stat(), destination):
        raise EslError(f"{file} is both the input and the output. Give -o another file.")
