"""`esl predict`."""

import sys
from typing import Annotated

from typer import Argument

from esl_lab.cli.options import Encoding, ModelArgument


def command(
    model: ModelArgument,
    file: Annotated[
        str, Argument(metavar="FILE", help="With or without answers; - is standard input.")
    ] = "-",
    encoding: Encoding = "utf-8",
) -> None:
    """Write FILE with the model's predictions, in its own format, to standard output."""
    from esl_lab.corpus.formats import parse_corpus, read_corpus, render_corpus
    from esl_lab.files import decode_text
    from esl_lab.lab.timing import announcing_compilation
    from esl_lab.model import Model

    with announcing_compilation():
        loaded = Model.load(model)
        if file == "-":
            corpus = parse_corpus(
                decode_text(sys.stdin.buffer.read(), "standard input", encoding), "standard input"
            )
        else:
            corpus = read_corpus(file, encoding)
        sys.stdout.write(render_corpus(loaded.predict(corpus)))
