"""Files of format version 1 keep opening. Those in `v1/` were made from synthetic text; never remake them."""

import json
import lzma
from pathlib import Path

import pytest

from esl_lab import Model, read_corpus
from esl_lab.corpus.formats import render_corpus
from esl_lab.lab.reports.tables import spec_table
from esl_lab.lab.results.file import read_result
from esl_lab.lab.results.recipes import recipe_of
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import load_spec

V1 = Path(__file__).with_name("v1")
# Each is called MODEL.INPUT, after the model that made it and the file that it read.
PREDICTIONS = sorted((V1 / "predictions").iterdir())
FIRST_CONFIDENCES = json.loads((V1 / "confidences.json").read_text())


@pytest.mark.parametrize("expected", PREDICTIONS, ids=lambda path: path.name)
def test_a_stored_model_predicts_as_it_did_even_if_saved_again(expected, tmp_path):
    name, _, input_name = expected.name.partition(".")
    corpus, path = read_corpus(V1 / "inputs" / input_name), tmp_path / "model.esl"
    path.write_bytes(lzma.decompress((V1 / "models" / f"{name}.esl.xz").read_bytes()))
    for _ in range(2):
        model = Model.load(path)
        assert render_corpus(model.predict(corpus)) == expected.read_text(encoding="utf-8")
        if first := FIRST_CONFIDENCES.get(name):
            found = model.confidences(corpus)[: len(first)]
            assert found == pytest.approx(first, rel=1e-3, abs=1e-2, nan_ok=True)
        model.save(path)


def test_a_stored_model_does_not_take_up_later_defaults(tmp_path):
    path = tmp_path / "model.esl"
    path.write_bytes(lzma.decompress((V1 / "models" / "chunk.esl.xz").read_bytes()))
    stored, fresh = Model.load(path).settings, Model("chunk").settings
    assert (stored.learner.dropout, stored.sharing) == (0, 0) != (fresh.learner.dropout, fresh.sharing)


def test_a_stored_spec_runs_and_still_owns_its_result():
    spec, result = load_spec(V1 / "stored.yaml"), read_result(V1 / "result.json")
    assert [recipe_of(spec, system) for system in spec.systems] == [one.recipe for one in result.systems]
    runs = run_spec(spec.only(["kernel"]), quiet=True)
    assert [record.test.score for record in runs.records] == [100]


def test_a_stored_result_gives_its_table():
    table = spec_table(read_result(V1 / "result.json"))
    manual = dict(zip(table.headings, table.rows[1], strict=True))
    assert (manual["F1: test"], manual["Paired test: difference"]) == (
        "100.00 ± 0.00",
        "+1.16 [+0.00, +3.18]",
    )


def test_a_stored_run_opens():
    record = RunRecord.from_json((V1 / "record.json").read_bytes())
    assert (record.system, record.seed, round(record.dev.score, 2)) == ("efg", 1, 94.25)
    assert Model(record.task, **record.settings).settings.learner.margin == 10
