"""`esl run`."""

import json
import sys
from typing import Annotated

from typer import Option

from esl_lab.cli.options import AsJson, Jobs, Overrides, Scheduler, SpecArgument, Systems


def command(
    spec: SpecArgument,
    overrides: Overrides = None,
    systems: Systems = None,
    dev_only: Annotated[bool, Option("--dev-only", help="Never open the test set.")] = False,
    force: Annotated[bool, Option("--force", help="Repeat runs that have finished before.")] = False,
    skip_missing: Annotated[
        bool, Option("--skip-missing", help="If the corpus cannot be had, keep any result and succeed.")
    ] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train every system and seed of a spec, track them in MLflow, and print the comparison."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.catalogue import MissingCorpus
    from esl_lab.lab.reports.terminal import comparison_text
    from esl_lab.lab.results.updating import record_and_say, record_missing_corpus
    from esl_lab.lab.runner import run_spec
    from esl_lab.lab.specs import load_spec

    chosen = load_spec(spec, overrides or ()).only(systems or ())
    try:
        with announcing_compilation():
            runs = run_spec(chosen, dev_only, force, jobs, scheduler)
    except MissingCorpus as error:
        if not skip_missing:
            raise
        record_missing_corpus(chosen)
        print(f"{chosen.name} is not run: {error}", file=sys.stderr)
        print("[]" * as_json, end="")
        return
    if as_json:
        print(json.dumps([record.summary() for record in runs.records], indent=2))
    else:
        print(comparison_text(runs))
    if any(record.point for record in runs.records):
        from esl_lab.lab.studies.sweeps import save_sweeps

        print(f"Drew {save_sweeps(chosen.name, runs.records)}", file=sys.stderr)
    if (runs.records or chosen.outside) and chosen.report and not dev_only:
        print(record_and_say(chosen, runs.records), file=sys.stderr)
    runs.raise_failures()
