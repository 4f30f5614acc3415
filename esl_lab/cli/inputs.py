"""`esl inputs`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="For a NAME.json for each spec.")],
    names: Annotated[list[str], Option("--specs", metavar="NAME", help="In experiments/. May be repeated.")],
    tuning: Annotated[bool, Option("--tuning", help="What its studies depend on instead.")] = False,
) -> None:
    """Fetch each spec's corpus, and write hashes of its settings, its corpus and the source that it reaches.

    This is the first stage of each DVC pipeline. A spec's stage reruns when its file changes.
    """
    from esl_lab.lab.results.pipeline_inputs import write_inputs
    from esl_lab.lab.specs import load_spec

    specs = [load_spec(f"experiments/{name}.yaml", tuned=not tuning) for name in names]
    for spec in write_inputs(folder, specs, tuning):
        print(f"{spec.name}: the corpus {spec.corpus_name} is missing", file=sys.stderr)
