"""`esl compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from esl_lab.cli.options import AsJson, Columns, Encoding, Inputs, Language, Overrides, Target, settings_from
from esl_lab.errors import EslError

_SIDE = "A run's id, or a file of predictions."


def command(
    first: Annotated[str, Argument(metavar="A", help=_SIDE)],
    second: Annotated[str, Argument(metavar="B", help=_SIDE)],
    task: Annotated[str | None, Option("--task", metavar="TASK", help="For files: their task.")] = None,
    gold: Annotated[
        Path | None,
        Option(metavar="FILE", help="For files, unless their last two columns are gold and predicted."),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    overrides: Overrides = None,
    resamples: Annotated[int, Option(min=100, max=100_000, metavar="N", help="Of the bootstrap.")] = 2000,
    encoding: Encoding = "utf-8",
    language: Language = None,
    as_json: AsJson = False,
) -> None:
    """Give A's score minus B's, with a paired bootstrap's 95% interval and two-sided p-value."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.analysis.paired_scores import evaluations_of_files, evaluations_of_runs
    from esl_lab.metrics.significance import paired_bootstrap

    with announcing_compilation():
        if task is not None:
            settings = settings_from(overrides, columns=columns, inputs=inputs, target=target)
            a, b = evaluations_of_files(task, [first, second], gold, encoding, settings, language)
        elif (
            gold
            or columns
            or inputs
            or target
            or overrides
            or Path(first).is_file()
            or Path(second).is_file()
        ):
            raise EslError("to compare files, name their task: esl compare A B --task chunk --gold GOLD")
        else:
            a, b = evaluations_of_runs(first, second)
    difference = paired_bootstrap(a, b, resamples)
    if as_json:
        scores = {"metric": a.metric, "a": a.score, "b": b.score, "units": len(a.counts)}
        print(json.dumps(scores | asdict(difference), indent=2))
        return
    verdict = f"{'A' if difference.points > 0 else 'B'} is better" if difference.is_significant else ""
    print(f"A  {a.metric} {a.score:.2f}  {first}\nB  {b.metric} {b.score:.2f}  {second}\n")
    print(f"A - B = {difference}, over {len(a.counts):,} sentences or documents")
    print(f"{verdict or 'The data does not tell them apart'} at the 5% level.")
