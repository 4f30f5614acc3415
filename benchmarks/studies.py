"""Times a study of learner settings on CoNLL-2000, as a user runs it, with one worker and with two.

    uv run python benchmarks/studies.py [--trials 50] [--jobs 1 2]

Each measurement is a whole `esl tune` process on a new `ESL_HOME`. Wall times need an idle machine.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from esl_lab.home import esl_home

SPEC = """\
task: chunk
corpus: conll2000
basic_features: {word: -2..2, pos: -2..2}
tune:
  space:
    learner.margin: {low: 1, high: 3000, log: true}
    learner.decay: {low: 0, high: 2}
"""


def esl(*arguments: str, home: Path) -> str:
    # A corpus that was downloaded before serves as the new home's mirror.
    environment = {"ESL_DATA_MIRROR": str(esl_home() / "data"), **os.environ, "ESL_HOME": str(home)}
    done = subprocess.run(
        [sys.executable, "-m", "esl_lab.cli", *arguments], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the studies")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=not options.keep)
        spec = folder / "study.yaml"
        spec.write_text(SPEC)
        esl("data", "fetch", "conll2000", home=esl_home())
        # So that no measurement includes compiling.
        esl("tune", str(spec), "--trials", "1", "--set", "train_sentences=200", home=folder / "warm-up")

        print("workers  wall s   CPU s  pruned  best dev F1  speed-up")
        walls = []
        for jobs in options.jobs:
            began, cpu = time.perf_counter(), cpu_seconds()
            arguments = ["--trials", str(options.trials), "--jobs", str(jobs), "--json"]
            (study,) = json.loads(esl("tune", str(spec), *arguments, home=folder / f"jobs-{jobs}"))
            walls.append(time.perf_counter() - began)
            print(
                f"{jobs:7}  {walls[-1]:6.1f}  {cpu_seconds() - cpu:6.1f}  {study['pruned']:6}  "
                f"{study['best_score']:11.2f}  {walls[0] / walls[-1]:8.2f}"
            )


if __name__ == "__main__":
    main()
