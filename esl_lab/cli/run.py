"""`esl run`."""

import json
from typing import Annotated

from typer import Option

from esl_lab.cli.options import AsJson, Jobs, Overrides, Scheduler, SpecArgument, Systems


def command(
    spec: SpecArgument,
    overrides: Overrides = None,
    systems: Systems = None,
    dev_only: Annotated[bool, Option("--dev-only", help="Never open the test set.")] = False,
    force: Annotated[bool, Option("--force", help="Repeat runs that have finished before.")] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train every system and seed of a spec, track them in MLflow, and print the comparison."""
    from esl_lab.lab.comparison import comparison_text
    from esl_lab.lab.runner import run_spec
    from esl_lab.lab.specs import load_spec
    from esl_lab.lab.timing import announcing_compilation

    with announcing_compilation():
        runs = run_spec(
            load_spec(spec, overrides or ()).only(systems or ()), dev_only, force, jobs, scheduler
        )
    if as_json:
        print(json.dumps([record.summary() for record in runs.records], indent=2))
    else:
        print(comparison_text(runs))
    runs.raise_failures()
