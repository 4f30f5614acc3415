"""`esl tune`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from esl_lab.cli.options import AsJson, Corpora, Jobs, Overrides, Scheduler, SpecArgument, Systems
from esl_lab.errors import EslError
from esl_lab.text_tables import text_table

if TYPE_CHECKING:
    from esl_lab.lab.specs import Spec


def command(
    spec: SpecArgument,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="Trials for each system, earlier ones included.")
    ] = None,
    overrides: Overrides = None,
    systems: Systems = None,
    corpora: Corpora = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Where to write the best settings. By default, SPEC.tuned.yaml.",
        ),
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run or resume a study for each system, on development data, and write the best settings as a spec."""
    from esl_lab.cli.each_corpus import Faults
    from esl_lab.lab.specs import load_specs, with_only
    from esl_lab.lab.studies.tuned_spec import tuned_path

    specs = with_only(load_specs(spec, overrides or (), tuned=False, corpora=corpora or ()), systems or ())
    if output and len(specs) > 1:
        raise EslError(f"each corpus has its own tuned settings, so -o needs --corpus NAME for {spec}")
    paths = [tuned_path(loaded, output) for loaded in specs]
    summaries, faults = [], Faults(specs)
    for loaded, path in zip(specs, paths, strict=True):
        with faults.sparing_the_others(loaded):
            found = _tune(loaded, path, trials, jobs, scheduler)
            summaries += found
            if not as_json:
                heading = f"{loaded.name}\n\n" if loaded.listed_as else ""
                print(f"{heading}{_table_of(found)}", flush=True)
            plots = "".join(f"\n  {summary['folder']}" for summary in found)
            print(f"\nPlots:{plots}\nRun the best settings with: esl run {path}", file=sys.stderr)
    if as_json and summaries:
        print(json.dumps(summaries, indent=2))
    faults.raise_any()


def _tune(
    spec: "Spec", path: Path, trials: int | None, jobs: int, scheduler: str | None
) -> list[dict[str, Any]]:
    """Each study's summary. Its best settings are written as soon as it ends."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.studies.tuned_spec import write_tuned_spec
    from esl_lab.lab.studies.tuning import StudyResult, tune_spec

    def save(study: StudyResult) -> None:
        if notice := write_tuned_spec(spec, study, path):
            print(notice, file=sys.stderr)

    with announcing_compilation():
        studies = tune_spec(spec, trials, jobs, scheduler, on_study=save)
    return [study.summary() | {"corpus": spec.corpus_name} for study in studies]


def _table_of(summaries: list[dict[str, Any]]) -> str:
    from esl_lab.lab.specs.systems import as_text

    rows = []
    for found in summaries:
        row = {name: str(found[name] or "") for name in ("system", "variant", "trials", "pruned", "failed")}
        row |= {"dev before": f"{found['start_score']:.2f}", "dev best": f"{found['best_score']:.2f}"}
        best = " ".join(f"{key}={as_text(value)}" for key, value in found["best_settings"].items())
        rows.append(row | {"best settings": best})
    return text_table(rows, ("system", "variant", "best settings"))
