"""A first spec for a user's own corpus."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.corpus.formats import read_corpus
from esl_lab.errors import EslError
from esl_lab.files import atomic_write
from esl_lab.inspection import Findings, inspect_corpus
from esl_lab.lab.specs.paths import relative_path
from esl_lab.lab.specs.yaml_text import dump_yaml

_SYSTEMS = """\
seeds: [0, 1, 2]
systems:
  efg: {}      # templates induced from the data
  manual: {}   # the built-in templates; for your own, {features: {templates: FILE}}
  kernel: {features: {degree: 2}}
tune:          # for `esl tune`
  trials: 20
  space:
    learner.margin: {low: 1, high: 3000, log: true}
    learner.dropout: {low: 0, high: 0.3}
    features.damping: {low: 0.2, high: 1}
    features.scale: {low: 0.02, high: 1, log: true}
"""


def write_starter_spec(
    output: Path,
    files: Mapping[str, Path],
    task: str | None,
    given: Mapping[str, Any],
    encoding: str = "utf-8",
) -> list[Findings]:
    """`files` are the `train` file and any `dev` and `test` ones. Returns what was found in each."""
    if output.exists():
        raise EslError(f"{output} exists. Remove it, or choose another file with -o.")
    train = read_corpus(files["train"], encoding)
    first = inspect_corpus(train, task, given)
    findings = [first] + [
        inspect_corpus(read_corpus(path, encoding), first.task, given, train)
        for part, path in files.items()
        if part != "train" and not first.errors
    ]
    if errors := [error for found in findings for error in found.errors]:
        raise EslError(errors[0])
    if "dev" not in files and len(train) < 2:
        raise EslError(f"{train.name} has one sentence. A blank line must end each sentence.")

    folder = output.absolute().parent
    corpus = {
        part: str(path) if path.is_absolute() and folder not in path.parents else relative_path(path, folder)
        for part, path in files.items()
    }
    head = {"task": first.task, "corpus": corpus | ({} if encoding == "utf-8" else {"encoding": encoding})}
    columns: dict[str, Any] = {"inputs": first.inputs, "target": first.target}
    if not train.is_named or "columns" in given:
        columns = {"columns": list(first.columns)} | columns
    remarks = {
        "dev": "# With no dev file, the last tenth of the training data is held out.\n",
        "test": "# With no test file, scores are on development data.\n",
    }
    text = dump_yaml(head) + "".join(remark for part, remark in remarks.items() if part not in files)
    with atomic_write(output) as file:
        file.write((text + dump_yaml(columns) + _SYSTEMS).encode())
    return findings
