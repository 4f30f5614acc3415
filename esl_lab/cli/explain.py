"""`esl explain`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from esl_lab.cli.options import Allow, AsJson, Columns, Encoding, Inputs, ModelArgument, Target, load_model
from esl_lab.text_tables import text_table

if TYPE_CHECKING:
    from esl_lab.lab.analysis.explanations import Explanation


def command(
    model: ModelArgument,
    file: Annotated[Path, Argument(metavar="FILE", help="A corpus, with or without answers.")],
    sentence: Annotated[int, Option(min=1, metavar="N", help="Which sentence, counted from 1.")] = 1,
    token: Annotated[int | None, Option(min=1, metavar="N", help="Only this token, counted from 1.")] = None,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Features for each decision: 5, or 20 with --token.")
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """For each decision in a sentence, show its best rival and the features that decided between them."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.formats import read_corpus
    from esl_lab.lab.analysis.explanations import explain

    with announcing_compilation():
        loaded = load_model(model, columns, inputs, target, allow)
        corpus = read_corpus(file, encoding, loaded.language)
        explanations = explain(loaded, corpus, sentence - 1, token and token - 1)
    if as_json:
        names = ("word", "chosen", "rival", "lead")
        decisions = [
            {"token": one.token + 1, **{name: getattr(one, name) for name in names}}
            | ({} if one.dense_lead is None else {"dense_lead": one.dense_lead})
            | {"features": one.features[:top].to_dict("records")}
            for one in explanations
        ]
        print(json.dumps(decisions, indent=2, ensure_ascii=False))
    else:
        texts = [_text(one, top or (20 if token else 5)) for one in explanations]
        print("\n\n".join(texts) or "The model had no choice to make there.")


def _text(explanation: "Explanation", top: int) -> str:
    amounts, rest = ("lead", "chosen", "rival"), explanation.features[top:]
    rows = explanation.features[:top].to_dict("records")
    if len(rest):
        rows.append({"feature": f"{len(rest):,} others", "place": "", **rest[list(amounts)].sum()})
    cells = [
        {name: f"{row[name]:+.1f}" for name in amounts} | {"feature": f"{row['feature']} {row['place']}"}
        for row in rows
    ]
    return f"{explanation.token + 1}. {explanation!r}\n{text_table(cells, left=['feature'])}"
