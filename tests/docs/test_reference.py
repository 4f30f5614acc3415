"""The generated reference, the docstrings that it comes from, and their examples."""

import doctest
import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import esl_lab
from docs.generate import generated_files
from docs.generate.api import entries_of, public_names, sections_of
from esl_lab import Model, estimators, plugins
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.lab import analysis
from esl_lab.lab.results.updating import record_and_say
from esl_lab.lab.runner import run_spec
from esl_lab.lab.specs import load_spec

NAMES = dict(public_names())
# Their use takes a whole task, which docs/extending.md shows.
WITHOUT_SECTIONS = {"Struct", "kernel"}


def test_the_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated_files().items() if path.read_text("utf-8") != text]
    assert stale == [], "Run: python -m docs.generate"


def test_every_exported_name_is_in_the_reference():
    offered = [name for name in dir(plugins) if name not in vars(plugins)]
    assert "PlainTask" in offered
    assert {*dir(esl_lab), *dir(analysis), *estimators.__all__, *offered} <= set(NAMES)


def test_every_public_name_has_its_parameters_and_an_example():
    for name in NAMES.keys() - WITHOUT_SECTIONS:
        sections = sections_of(NAMES[name])
        assert sections["Summary"] and sections.get("Examples"), name
        if inspect.isroutine(NAMES[name]):
            described = [key.lstrip("*") for key in entries_of(sections.get("Parameters", ""))]
            assert described == [key for key in inspect.signature(NAMES[name]).parameters if key != "self"], (
                name
            )


@pytest.mark.slow
def test_the_examples_in_docstrings(project, monkeypatch):
    monkeypatch.setattr(plugins, "ATTRIBUTES", dict(plugins.ATTRIBUTES))
    monkeypatch.setattr(plugins, "METRICS", dict(plugins.METRICS))
    # The reference's introduction, with fewer sentences and systems.
    splits = load_corpus("sample")
    train, dev = splits.train.select(range(150)), splits.dev.select(range(40))
    Path("docstrings.yaml").write_text(
        "{task: chunk, corpus: sample, train_sentences: 60, systems: {efg: {}, manual: {}}}"
    )
    spec = load_spec("docstrings.yaml")
    runs = run_spec(spec, quiet=True).records
    record_and_say(spec, runs)
    given = NAMES | {"Path": Path, "np": np, "pd": pd, "analysis": analysis, "plugins": plugins}
    given |= {"train": train, "dev": dev, "model": Model("chunk").fit(train, dev), "spec": spec, "runs": runs}
    given["result_file"] = "results/docstrings.json"

    runner, parser = doctest.DocTestRunner(verbose=False), doctest.DocTestParser()
    for name, thing in NAMES.items():
        examples = parser.get_doctest(inspect.getdoc(thing), given, name, None, None)
        runner.run(examples, clear_globs=False)
        # A method's example may use what an earlier one made, but the given names stay as they are.
        given = examples.globs | given
    assert runner.failures == 0 < runner.tries
