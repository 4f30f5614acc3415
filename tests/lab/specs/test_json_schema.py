import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from esl_lab import plugins
from esl_lab.features.generators.base import TemplateGenerator
from esl_lab.lab.specs.descriptions import generator_sections
from esl_lab.lab.specs.json_schema import spec_schema

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(spec_schema())


def faults_of(validator, text):
    return [fault.json_path for fault in validator.iter_errors(YAML(typ="safe").load(text))]


def test_the_command_prints_a_valid_schema(esl):
    schema = esl("schema").json
    Draft7Validator.check_schema(schema)
    epochs = schema["definitions"]["learner"]["properties"]["epochs"]
    assert epochs == {"type": "integer", "description": "The most passes over the training data."}


def test_every_spec_of_the_repository_and_the_manual_fits(validator):
    texts = [path.read_text("utf-8") for path in ROOT.glob("experiments/*.yaml")]
    for page in ROOT.glob("docs/**/*.md"):
        texts += re.findall(r"```yaml\n(?!# report.yaml)(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert len(texts) > 50
    for text in texts:
        assert faults_of(validator, text) == [], text


@pytest.mark.parametrize(
    "text",
    [
        "task: chunks",
        "corpus: conll_2000",
        "learner: {epoch: 5}",
        "learner: {epochs: many}",
        "features: efgs",
        "scheme: bio",
        "systems: {efg: {features: {max_lenght: 3}}}",
        "systems: {efg: {folds: 5}}",
    ],
)
def test_a_slip_does_not_fit(validator, text):
    assert faults_of(validator, text)


def undescribed_keys(schema):
    if isinstance(schema, dict):
        yield from (key for key, own in schema.get("properties", {}).items() if not own.get("description"))
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from undescribed_keys(inner)


def test_every_key_is_described(monkeypatch):
    # Other tests leave their plugins behind.
    for name in ("TASKS", "GENERATORS", "LEARNERS"):
        built_in = {
            k: own for k, own in getattr(plugins, name).items() if own.__module__.startswith("esl_lab.")
        }
        monkeypatch.setattr(plugins, name, built_in)
    assert set(undescribed_keys(spec_schema())) == set()


def test_a_plugins_settings_are_offered(monkeypatch):
    monkeypatch.setattr(plugins, "GENERATORS", {own().kind: own for own in generator_sections()})

    @plugins.generator
    class Runs(TemplateGenerator):
        kind: str = "runs"
        run_length: int = 2
        """How many neighbours are joined."""

        def design(self, request):
            return request.singles

    keys = spec_schema()["definitions"]["features"]["anyOf"][1]["properties"]
    assert "runs" in keys["kind"]["enum"]
    assert keys["run_length"]["description"] == "How many neighbours are joined."
