"""The reference for the Python API, from signatures and from docstrings in numpy's format."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from docs.generate.markdown import page, table
from esl_lab.lab import analysis

_MODEL = """fit predict tag predict_text score evaluate confidences probabilities marginals n_best continued
reading coverage templates template_file save load"""
_PLUGINS = """attribute task metric learner generator PlainTask PlainSettings Metric Evaluation Learner Task
Settings Problem Stage ColumnDefaults Column Lexicon BasicFeature Family Rows TrainingRows Struct kernel
difference weighted_score token_rows window_of window_features window_layout offsets_of owners_of
members_of"""


def _with_members(name: str, members: str) -> list[str]:
    return [name, *(f"{name}.{member}" for member in members.split())]


GROUPS: dict[str, dict[str, list[str]]] = {
    "Models": {"esl_lab": [*_with_members("Model", _MODEL), "evaluate", "EslError"]},
    "Corpora": {
        "esl_lab": ["read_corpus", *_with_members("Corpus", "from_sentences sentences select split concat")],
        "esl_lab.corpus.catalogue": ["load_corpus"],
    },
    "Experiments": {
        "esl_lab.lab.specs": ["load_spec", "load_specs"],
        "esl_lab.lab.runner": ["run_spec"],
        "esl_lab.lab.export": ["export_model"],
        "esl_lab.lab.results": ["read_result", "are_matched", "unmatched_settings"],
    },
    "Analysis": {"esl_lab.lab.analysis": analysis.__all__},
    "Other tools": {
        "esl_lab.estimators": [
            *_with_members(
                "SequenceTagger",
                "fit predict predict_single predict_marginals predict_marginals_single score",
            ),
            *_with_members("TableClassifier", "fit predict decision_function"),
        ],
        "esl_lab.crfpp": ["crfpp_templates", "crfpp_columns"],
    },
    "Plugins": {"esl_lab.plugins": _PLUGINS.split()},
}
"""The public names, under each heading and by the module that they are imported from."""

_INTRODUCTION = """\
# Python API

These are the names that are meant for users. In a notebook, Shift-Tab shows the same text.

Whatever takes a corpus also takes a pandas table or lists of tokens. The examples take each documented name
for granted, with `Path`, `np` and `pd`. A `result_file` is one in `results/` with two systems. They all start
from these:

```text
from esl_lab import Model, plugins
from esl_lab.lab import analysis

splits = load_corpus("sample")
train, dev = splits.train, splits.dev
model = Model("chunk").fit(train, dev)
spec = load_spec("sample", ["seeds=0"])
runs = run_spec(spec, dev_only=True).records
```"""
_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)


def public_names() -> Iterator[tuple[str, Any]]:
    """Each documented name, with what it stands for."""
    for modules in GROUPS.values():
        for module, names in modules.items():
            for name in names:
                yield name, _find(module, name)


def sections_of(thing: Any) -> dict[str, str]:
    """A docstring's sections by their headings. The text before the first heading is the `Summary`."""
    summary, *rest = _SECTION.split(inspect.getdoc(thing) or "")
    texts = zip(["Summary", *rest[::2]], [summary, *rest[1::2]], strict=True)
    return {heading: text.strip() for heading, text in texts}


def entries_of(section: str) -> dict[str, str]:
    """The names in a section such as `Parameters`, each with its description on one line."""
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n((?: +.*\n?)+)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def api_page() -> str:
    blocks = [_INTRODUCTION]
    for heading, modules in GROUPS.items():
        blocks.append(f"## {heading}")
        for module, names in modules.items():
            for name in names:
                blocks += _blocks(module, name)
    return page(blocks)


def _find(module: str, name: str) -> Any:
    thing: Any = import_module(module)
    for step in name.split("."):
        thing = getattr(thing, step)
    # A compiled function keeps its signature and its docstring in the original.
    return getattr(thing, "py_func", thing)


def _blocks(module: str, name: str) -> Iterator[str]:
    thing = _find(module, name)
    sections = sections_of(thing)
    yield f"### `{name}`"
    is_callable = "Parameters" in sections or inspect.isroutine(thing)
    yield f"```text\n{module}.{name}{_signature(thing) if is_callable else ''}\n```"
    for heading, text in sections.items():
        if heading in ("Parameters", "Attributes"):
            rows = [(f"`{key}`", _with_links(meaning)) for key, meaning in entries_of(text).items()]
            yield table([heading.lower().removesuffix("s"), "meaning"], rows)
        elif text.startswith(">>>"):
            yield f"```pycon\n{text.replace('  # doctest: +SKIP', '')}\n```"
        else:
            yield _with_links(text)


def _with_links(text: str) -> str:
    """A docstring names a page of the manual by its path."""
    return re.sub(r"\bdocs/([\w/-]+\.md)", r"[\1](../\1)", text)


def _signature(thing: Any) -> str:
    """Without the annotations, whose aliases Python spells out at great length."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    text = str(inspect.Signature(parameters))
    if len(text) > 60:
        return "(\n    " + ",\n    ".join(text[1:-1].split(", ")) + ",\n)"
    return text
