"""`esl evaluate`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from esl_lab.cli.options import (
    AsJson,
    Columns,
    Encoding,
    Inputs,
    Language,
    Overrides,
    Target,
    TaskArgument,
    settings_from,
)
from esl_lab.text_tables import text_table


def command(
    task: TaskArgument,
    gold: Annotated[
        Path,
        Argument(
            metavar="GOLD", help="The right answers. Alone, its last two columns are gold and predicted."
        ),
    ],
    predicted: Annotated[
        Path | None, Argument(metavar="[PREDICTED]", help="The predictions, in the same format.")
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    strict: Annotated[
        bool, Option("--strict", help="For chunk: ill-formed predicted spans do not count.")
    ] = False,
    overrides: Overrides = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
    predicted_encoding: Annotated[
        str | None,
        Option(
            metavar="NAME", help="PREDICTED's encoding, if not GOLD's. `esl predict` always writes utf-8."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score predictions against gold answers."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.alignment import DifferentTokens
    from esl_lab.corpus.formats import read_corpus
    from esl_lab.scoring import evaluate, read_predictions

    settings = settings_from(overrides, columns=columns, inputs=inputs, target=target, strict=strict or None)
    with announcing_compilation():
        corpora = [read_corpus(gold, encoding, language)]
        if predicted:
            corpora.append(read_predictions(predicted, predicted_encoding or encoding, language))
        try:
            evaluation = evaluate(task, *corpora, **settings)
        except DifferentTokens as error:
            if encoding == "utf-8" or predicted_encoding:
                raise
            raise DifferentTokens(f"{error}. If esl wrote it, add --predicted-encoding utf-8.") from None
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2))
    else:
        print(f"{evaluation.metric} {evaluation.score:.2f}", *_tables(evaluation.details), sep="\n\n")


def _cell(value: Any) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def _tables(details: Mapping[str, Any], title: str = "") -> list[str]:
    """One row for the plain figures, one table for their groups, and the same for any deeper groups."""
    groups = {name: value for name, value in details.items() if isinstance(value, Mapping)}
    deep = {
        name: group for name, group in groups.items() if any(isinstance(v, Mapping) for v in group.values())
    }
    plain = {name: _cell(value) for name, value in details.items() if name not in groups}
    rows = [
        {title: name} | {k: _cell(v) for k, v in group.items()}
        for name, group in groups.items()
        if name not in deep
    ]
    tables = [text_table(part, left=[title]) for part in ([plain], rows) if any(part)]
    return tables + [table for name, group in deep.items() for table in _tables(group, name)]
