"""A spec that lists several corpora. It stands for one spec on each, with its own studies and result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.specs.layers import Layer
from esl_lab.validation import merge

# The name becomes a part of file names.
_NAME = re.compile(r"\w[\w-]*")
_OF_THE_WHOLE_SPEC = ("task", "corpus", "name", "extends", "tuned", "version", "report")


def listed_corpora(layers: Sequence[Layer], given: Mapping[str, Any]) -> list[str]:
    """The names of the listed corpora that the spec runs on. It is empty for a spec of one corpus.

    A later file or `--set` option that names one of them picks that one. Any other corpus replaces them all.
    """
    names: list[str] = []
    for layer in layers:
        corpus = layer.values.get("corpus")
        if isinstance(corpus, list):
            names = list(_entries_of(layer))
        elif _replaces_the_list(corpus):
            names = _picked(names, corpus)
    dotted = {key.removeprefix("corpus."): given[key] for key in given if key.startswith("corpus.")}
    typed = given.get("corpus", dotted)
    if isinstance(typed, list):
        raise EslError("--set corpus takes one corpus. List several in the spec.")
    return _picked(names, typed) if _replaces_the_list(typed) else names


def _replaces_the_list(corpus: Any) -> bool:
    """Whether the value names a corpus, and does not only say how to read one."""
    return isinstance(corpus, str) or (isinstance(corpus, Mapping) and bool({"name", "train"} & set(corpus)))


def _picked(names: Sequence[str], corpus: Any) -> list[str]:
    name = corpus if isinstance(corpus, str) else corpus.get("name")
    return [name] if name in names else []


def check_listed(name: str, names: Sequence[str], spec_name: str) -> None:
    if not names:
        raise EslError(f"{spec_name} has one corpus, so there is none to choose")
    if name not in names:
        raise EslError(f"{spec_name} does not list the corpus {name!r}. {suggestion(name, names)}")


def on_corpus(layers: Sequence[Layer], name: str | None) -> list[Layer]:
    """The layers as they would be if the list of corpora were just the one of this name.

    A list that does not have it is one that a later corpus replaces, and so is left out.
    """
    chosen = []
    for layer in layers:
        if isinstance(layer.values.get("corpus"), list):
            values = {key: value for key, value in layer.values.items() if key != "corpus"}
            if entry := _entries_of(layer).get(name or ""):
                corpus = {key: value for key, value in entry.items() if key != "with"}
                values = merge(values, entry.get("with") or {}) | {"corpus": corpus}
            layer = replace(layer, values=values)
        chosen.append(layer)
    return chosen


def _entries_of(layer: Layer) -> dict[str, dict[str, Any]]:
    """The entries of a layer's list of corpora, by name."""

    def refuse(problem: str) -> EslError:
        return EslError(f"{layer.place(['corpus'])}: corpus: {problem}")

    entries: dict[str, dict[str, Any]] = {}
    for number, written in enumerate(layer.values["corpus"], start=1):
        entry = {"name": written} if isinstance(written, str) else written
        name = entry.get("name") if isinstance(entry, Mapping) else None
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise refuse(
                f"item {number} needs a name of letters, digits, - and _. Give a catalogued corpus, or "
                "your own files as in {name: news, train: train.txt, test: test.txt}."
            )
        # Some file systems would give two results one file.
        if name.lower() in map(str.lower, entries):
            raise refuse(f"{name} is listed twice")
        own = entry.get("with") or {}
        if not isinstance(own, Mapping):
            raise refuse(f"`with` must map keys of the spec to their values on {name}")
        if fixed := [key for key in own if key in _OF_THE_WHOLE_SPEC]:
            raise refuse(f"`with` cannot change {fixed[0]} for {name}, as all the corpora share it")
        entries[name] = entry
    if not entries:
        raise refuse("the list is empty")
    return entries
