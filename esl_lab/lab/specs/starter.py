"""A first spec for a user's own corpus."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from esl_lab.corpus.formats import language_of, read_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import atomic_write
from esl_lab.inspection import Findings, inspect_corpus
from esl_lab.lab.specs.paths import relative_path
from esl_lab.lab.specs.yaml_text import dump_yaml
from esl_lab.model import Model
from esl_lab.model.presets import suitable_preset
from esl_lab.tasks import task_class

_LEAST_TO_JACKKNIFE = 10
"""Sentences, so that each of five folds has one after development data is held out."""
_CHAIN = "# Other models supply these columns, so that this one works on text that has only words.\n"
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
    language: str | None = None,
    is_tuned: bool = False,
) -> tuple[list[Findings], str]:
    """`files` are the `train` file and any `dev` and `test` ones. `is_tuned` has it take up tuned settings.

    Returns what was found in each, and a line that says which columns the spec reads and predicts.
    """
    if output.exists():
        raise EslError(f"{output} exists. Remove it, or choose another file with -o.")
    train, *held_out = [read_corpus(path, encoding, language) for path in files.values()]
    first = inspect_corpus(train, task, given)
    findings = [first]
    if not first.errors:
        findings += [inspect_corpus(corpus, first.task, given, train) for corpus in held_out]
    if errors := [error for found in findings for error in found.errors]:
        raise EslError(errors[0])
    if "dev" not in files and len(train) < 2:
        raise EslError(f"{train.name} has one sentence. A blank line must end each sentence.")
    chain = {} if "inputs" in given else _predicted_tags(train, first)
    intake = Model(first.task, **given, **chain).take_in(train, *held_out)
    intake.refuse_overlaps()
    settings = intake.choice.settings

    folder = output.absolute().parent
    corpus = {
        part: str(path) if path.is_absolute() and folder not in path.parents else relative_path(path, folder)
        for part, path in files.items()
    }
    if languages := [code for code in map(language_of, (train, *held_out)) if code]:
        corpus["language"] = languages[0]
    head = {"task": first.task, "corpus": corpus | ({} if encoding == "utf-8" else {"encoding": encoding})}
    columns: dict[str, Any] = {"inputs": settings.inputs, "target": settings.target}
    if not train.is_named or "columns" in given:
        columns = {"columns": settings.columns} | columns
    if settings.allow:
        columns["allow"] = settings.allow
    if preset := suitable_preset(first.task, intake.choice):
        columns["preset"] = preset
    remarks = {
        "dev": "# With no dev file, the last tenth of the training data is held out.\n",
        "test": "# With no test file, scores are on development data.\n",
    }
    text = dump_yaml(head) + "".join(remark for part, remark in remarks.items() if part not in files)
    text += dump_yaml(columns) + (_CHAIN + dump_yaml(chain) if "predicted" in chain else "")
    if is_tuned:
        text += "tuned: true    # take up the settings that `esl tune` writes beside this file\n"
    with atomic_write(output) as file:
        file.write((text + _SYSTEMS).encode())
    return findings, intake.choice.summary()


def _predicted_tags(train: Corpus, found: Findings) -> dict[str, Any]:
    """Settings under which a model of a treebank needs only words, as new text has no gold annotation."""
    if not train.is_treebank or len(found.inputs) == 1 or task_class(found.task).reads_documents:
        return {}
    tags = [name for name in ("pos", "xpos") if name in found.inputs and found.columns[name] > 1]
    if not tags or len(train) < _LEAST_TO_JACKKNIFE:
        return {"inputs": found.inputs[:1]}
    predicted: dict[str, Any] = {tags[0]: {"task": "pos"}}
    if "lemma" in found.inputs and found.columns["lemma"] > 1:
        predicted["lemma"] = {"task": "lemma"}
    return {"predicted": predicted}
