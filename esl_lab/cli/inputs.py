"""`esl inputs`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write a NAME.json for each spec.")],
    names: Annotated[
        list[str] | None,
        Option(
            "--specs",
            metavar="NAME",
            help="A spec in experiments/. May be repeated. By default, all of them.",
        ),
    ] = None,
    tuning: Annotated[
        bool, Option("--tuning", help="Hash what the specs' studies depend on instead.")
    ] = False,
) -> None:
    """Fetch each spec's corpus, and write hashes of its settings, its data and the library's behaviour.

    This is the first stage of each DVC pipeline. It names the specs whose hashes change, as those will run.
    """
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.lab.projects.pipeline import project_spec_files
    from esl_lab.lab.projects.summary import note_start
    from esl_lab.lab.results.pipeline_inputs import MISSING, combined_inputs, inputs_of, write_inputs
    from esl_lab.lab.specs import load_specs
    from esl_lab.lab.studies.pipeline_inputs import tuning_inputs_of

    paths = [Path(f"experiments/{name}.yaml") for name in names] if names else project_spec_files()
    by_file, missing = [load_specs(path, tuned=not tuning) for path in paths], []
    for specs in by_file:
        stem = specs[0].path.stem
        with announcing_compilation():
            found = [tuning_inputs_of(spec) if tuning else inputs_of(spec) for spec in specs]
        if changes := write_inputs(folder / f"{stem}.json", combined_inputs(found)):
            print(f"{stem}: there is a change in {' and in '.join(changes)}", flush=True)
        for spec, inputs in zip(specs, found, strict=True):
            if inputs["corpus"] == MISSING:
                print(f"{stem}: the corpus {spec.corpus_name} is missing", file=sys.stderr)
                missing.append(spec)
    if not tuning:
        note_start(folder, [spec for specs in by_file for spec in specs], missing)
