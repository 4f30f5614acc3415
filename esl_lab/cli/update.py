"""`esl update`."""

import sys

from esl_lab.cli.options import Jobs, Scheduler


def command(jobs: Jobs = 1, scheduler: Scheduler = None) -> None:
    """Run every system in the project's experiments/ whose result is missing or out of date.

    Unlike `esl run`, it trusts the result files, so a fresh clone retrains only what has changed.
    """
    from esl_lab.cli import run
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.projects.pipeline import project_specs, systems_to_run

    for spec in project_specs():
        with announcing_compilation():
            systems = systems_to_run(spec)
        if not systems:
            print(f"{spec.stem} is up to date.", file=sys.stderr)
            continue
        corpora = [spec.listed_as] if spec.listed_as else None
        run.command(
            str(spec.path),
            systems=systems,
            corpora=corpora,
            skip_missing=True,
            jobs=jobs,
            scheduler=scheduler,
        )
