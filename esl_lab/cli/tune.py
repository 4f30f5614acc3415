"""`esl tune`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from esl_lab.cli.options import AsJson, Jobs, Overrides, Scheduler, SpecArgument, Systems


def command(
    spec: SpecArgument,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="For each system, earlier ones included.")
    ] = None,
    overrides: Overrides = None,
    systems: Systems = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="For the best settings. By default, SPEC.tuned.yaml."),
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run or resume a study for each system, on development data, and write the best settings as a spec."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.specs import load_spec
    from esl_lab.lab.specs.systems import as_text
    from esl_lab.lab.studies.tuned_spec import tuned_path, write_tuned_spec
    from esl_lab.lab.studies.tuning import StudyResult, tune_spec
    from esl_lab.text_tables import text_table

    loaded = load_spec(spec, overrides or (), tuned=False).only(systems or ())
    path = tuned_path(loaded, output)

    def save(study: StudyResult) -> None:
        if notice := write_tuned_spec(loaded, study, path):
            print(notice, file=sys.stderr)

    with announcing_compilation():
        studies = tune_spec(loaded, trials, jobs, scheduler, on_study=save)
    summaries = [study.summary() for study in studies]
    rows = [
        {name: str(found[name] or "") for name in ("system", "variant", "trials", "pruned", "failed")}
        | {"dev before": f"{found['start_score']:.2f}", "dev best": f"{found['best_score']:.2f}"}
        | {
            "best settings": " ".join(
                f"{key}={as_text(value)}" for key, value in found["best_settings"].items()
            )
        }
        for found in summaries
    ]
    print(
        json.dumps(summaries, indent=2)
        if as_json
        else text_table(rows, ("system", "variant", "best settings"))
    )
    plots = "".join(f"\n  {study.folder}" for study in studies)
    print(f"\nPlots:{plots}\nRun the best settings with: esl run {path}", file=sys.stderr)
