"""`esl run`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from esl_lab.cli.options import AsJson, Corpora, Jobs, Overrides, Scheduler, SpecArgument, Systems

if TYPE_CHECKING:
    from esl_lab.lab.runner import SpecRuns


def command(
    spec: SpecArgument,
    overrides: Overrides = None,
    systems: Systems = None,
    corpora: Corpora = None,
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
    from esl_lab.cli.each_corpus import Faults
    from esl_lab.corpus.catalogue import MissingCorpus
    from esl_lab.lab.reports.terminal import comparison_text
    from esl_lab.lab.results.updating import record_missing_corpus
    from esl_lab.lab.runner import run_spec
    from esl_lab.lab.specs import load_specs, with_only

    specs = with_only(load_specs(spec, overrides or (), corpora=corpora or ()), systems or ())
    summaries, faults, has_outcome = [], Faults(specs), False
    for chosen in specs:
        with faults.sparing_the_others(chosen):
            try:
                with announcing_compilation():
                    runs = run_spec(chosen, dev_only, force, jobs, scheduler)
            except MissingCorpus as error:
                if not skip_missing:
                    raise
                record_missing_corpus(chosen)
                print(f"{chosen.name} is not run: {error}", file=sys.stderr)
                has_outcome = True
                continue
            has_outcome = True
            summaries += [record.summary() for record in runs.records]
            if not as_json:
                print(comparison_text(runs), end="\n" if chosen is specs[-1] else "\n\n", flush=True)
            _save(runs, dev_only)
            runs.raise_failures()
    if as_json and has_outcome:
        print(json.dumps(summaries, indent=2))
    faults.raise_any()


def _save(runs: "SpecRuns", dev_only: bool) -> None:
    """Draw any sweeps, and write the result file."""
    from esl_lab.lab.results.updating import record_and_say

    spec = runs.spec
    if any(record.point for record in runs.records):
        from esl_lab.lab.studies.sweeps import save_sweeps

        print(f"Drew {save_sweeps(spec.name, runs.records)}", file=sys.stderr)
    if (runs.records or spec.outside) and spec.report and not dev_only:
        print(record_and_say(spec, runs.records), file=sys.stderr)
