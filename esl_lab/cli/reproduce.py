"""`esl reproduce`."""

import sys
from typing import Annotated

from typer import Argument

from esl_lab.cli.options import Jobs, Scheduler, Systems
from esl_lab.errors import EslError
from esl_lab.text_tables import text_table


def command(
    specs: Annotated[
        list[str] | None,
        Argument(
            metavar="[SPEC]...", help="The specs to check. By default, those of the papers' four tables."
        ),
    ] = None,
    systems: Systems = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Train afresh, reusing no run, and set each figure against the one in results/, which is left as it is.

    It fails if a figure differs significantly on the same data and settings.
    """
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.catalogue import MissingCorpus
    from esl_lab.lab.published import specs_of_the_papers
    from esl_lab.lab.results.file import read_result
    from esl_lab.lab.results.reproduction import reproductions
    from esl_lab.lab.results.updating import result_path
    from esl_lab.lab.runner import run_spec
    from esl_lab.lab.specs import load_specs, with_only
    from esl_lab.lab.specs.systems import label_of

    names = specs or [f"experiments/{name}.yaml" for name in specs_of_the_papers()]
    faults, n_trained = [], 0
    for spec in [spec for name in names for spec in with_only(load_specs(name), systems or ())]:
        stored = read_result(result_path(spec)) if result_path(spec).exists() else None
        try:
            with announcing_compilation():
                runs = run_spec(spec, force=True, jobs=jobs, scheduler=scheduler)
        except MissingCorpus as error:
            print(f"{spec.name} is not run: {error}", file=sys.stderr)
            continue
        n_trained += 1
        rows = [
            {
                "system": label_of(*found.new.key),
                "stored": found.stored.score_text() if found.stored else "",
                "new": found.new.score_text(),
                "difference": str(found.difference or ""),
                "verdict": found.verdict,
            }
            for found in reproductions(runs, stored)
        ]
        print(f"{spec.name}\n\n{text_table(rows, left=('system', 'verdict'))}\n", flush=True)
        faults += [f"{spec.name}: {row['system']} differs" for row in rows if row["verdict"] == "differs"]
        faults += [f"{spec.name}: {failure.title} failed" for failure in runs.failures]
    if faults or not n_trained:
        raise EslError("; ".join(faults) or "nothing was run, as every corpus is missing")
