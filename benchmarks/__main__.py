"""Time ESL Lab, print each section's tables, and write them to benchmarks/results/."""

import argparse
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.inputs import Bench
from benchmarks.pages import page
from esl_lab.errors import EslError

USUAL = ["matrix", "defaults", "peers", "targets"]
ON_REQUEST = [
    "brown",
    "commands",
    "crf",
    "encoders",
    "entities",
    "estimators",
    "lemmas",
    "options",
    "reading",
    "raw_text",
    "lent_templates",
    "long_inputs",
    "scale",
    "studies",
    "solvers",
    "confidence",
]
RESULTS = Path(__file__).parent / "results"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    sections = f"by default {', '.join(USUAL)}; on request {', '.join(ON_REQUEST)}"
    parser.add_argument("sections", nargs="*", default=USUAL, metavar="SECTION", help=sections)
    parser.add_argument("--dev-only", action="store_true", help="score against peers on development data")
    parser.add_argument("--quick", action="store_true", help="a trial on the sample, which writes no results")
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="write the tables here instead")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in USUAL + ON_REQUEST]:
        parser.error(f"unknown section {unknown[0]!r}: {sections}")
    return options


def main() -> None:
    options = parse_arguments()
    output = options.output or (None if options.quick else RESULTS)
    # An idle pool of BLAS threads spins, and would be charged to every process.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.quick, options.dev_only)
        for name in options.sections:
            began, section = time.perf_counter(), import_module(f"benchmarks.{name}")
            text = page(name, str(section.__doc__), list(section.measure(bench)), bench)
            print(text, flush=True)
            print(f"{name} took {time.perf_counter() - began:.0f} s\n", file=sys.stderr)
            if output:
                output.mkdir(parents=True, exist_ok=True)
                (output / f"{name}.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except EslError as error:
        sys.exit(f"error: {error}")
