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
    task: Annotated[str | None, Option("--task", metavar="TASK", help="For two files: their task.")] = None,
    gold: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The answers, unless a run has them or files have them as their last column but one.",
        ),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    overrides: Overrides = None,
    resamples: Annotated[
        int, Option(min=100, max=100_000, metavar="N", help="How many test sets the bootstrap draws.")
    ] = 2000,
    margin: Annotated[
        float | None,
        Option(
            min=0,
            metavar="POINTS",
            help="Systems this close are level. By default, 0.1 for accuracy, else 0.3.",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
    as_json: AsJson = False,
) -> None:
    """Give A's score minus B's, with a paired bootstrap's 95% interval and two-sided p-value."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.analysis.paired_scores import evaluations_of_files, evaluations_of_runs
    from esl_lab.lab.tracking.against_file import evaluations_of_run_and_file
    from esl_lab.lab.tracking.queries import is_run_id
    from esl_lab.metrics.significance import AHEAD, BEHIND, LEVEL, UNDECIDED, level_margin, paired_bootstrap

    settings = settings_from(overrides, columns=columns, inputs=inputs, target=target)
    files = [side for side in (first, second) if Path(side).exists()]
    runs = [side for side in (first, second) if side not in files and is_run_id(side)]
    with announcing_compilation():
        if files and runs:
            a, b = evaluations_of_run_and_file(runs[0], files[0], gold, task, settings, encoding, language)
            if first in files:
                a, b = b, a
        elif task is not None:
            a, b = evaluations_of_files(task, [first, second], gold, encoding, settings, language)
        elif len(files) == 1:
            raise EslError(f"{second if first in files else first} is neither a file nor a run's id")
        elif files or gold or settings:
            raise EslError("to compare files, name their task: esl compare A B --task chunk --gold GOLD")
        else:
            a, b = evaluations_of_runs(first, second)
    difference = paired_bootstrap(a, b, resamples)
    margin = level_margin(a.metric) if margin is None else margin
    verdict = difference.verdict(margin)
    if as_json:
        scores = {"metric": a.metric, "a": a.score, "b": b.score, "units": len(a.counts)}
        print(json.dumps(scores | asdict(difference) | {"verdict": verdict, "margin": margin}, indent=2))
        return
    sentences = {
        AHEAD: "A is ahead: A is better, with p under 0.05.",
        BEHIND: "A is behind: B is better, with p under 0.05.",
        LEVEL: f"They are level within {margin:g} points: a larger difference is ruled out.",
        UNDECIDED: f"It is undecided: no difference is shown, nor is one over {margin:g} points ruled out.",
    }
    print(f"A  {a.metric} {a.score:.2f}  {first}\nB  {b.metric} {b.score:.2f}  {second}\n")
    print(f"A - B = {difference}, over {len(a.counts):,} sentences or documents")
    print(sentences[verdict])
