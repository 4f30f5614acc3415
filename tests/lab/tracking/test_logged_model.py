import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from esl_lab import Model, read_corpus
from esl_lab.corpus.formats import render_corpus
from esl_lab.lab.runner import run_spec
from esl_lab.lab.tracking.logged_model import requirement


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        ({"url": "file:///home/ana/esl", "dir_info": {}}, "esl-lab[encoders] @ file:///home/ana/esl"),
        (
            {"url": "https://example.org/esl.git", "vcs_info": {"vcs": "git", "commit_id": "ab12"}},
            "esl-lab[encoders] @ git+https://example.org/esl.git@ab12",
        ),
        ({}, "# Install ESL Lab 0.1.0[encoders] from your own copy of it. It is not on PyPI."),
    ],
)
def test_the_requirement_never_sends_pip_to_an_index_for_the_package(origin, line):
    assert requirement(origin, "0.1.0", has_encoder=True) == line


def wait_for(address, process):
    for _ in range(600):
        assert process.poll() is None, process.stderr.read()
        with suppress(requests.ConnectionError):
            return requests.get(address, timeout=60)
        time.sleep(0.2)
    pytest.fail(f"nothing answers at {address}")


@pytest.mark.slow
def test_mlflow_serves_sentences_of_unequal_length_text_and_tables(write_spec, store, spawn, free_port):
    (record,) = run_spec(write_spec()).records
    Path("model.esl").write_bytes(store.artifact(record.run_id, "model/model.esl"))
    model = Model.load("model.esl")
    server = spawn(
        *("models", "serve", "-m", f"runs:/{record.run_id}/model", "--env-manager", "local"),
        *("--host", "127.0.0.1", "--port", free_port),
        module="mlflow",
        env={"MLFLOW_TRACKING_URI": store.uri},
    )
    address = f"http://127.0.0.1:{free_port}"
    assert wait_for(f"{address}/ping", server).ok

    def served(inputs):
        response = requests.post(f"{address}/invocations", json={"inputs": inputs}, timeout=120)
        assert response.ok, response.text
        return response.json()["predictions"]

    sentences = [[["the", "DT"], ["bank", "NN"]], [["it", "PRP"]]]
    assert served(sentences) == model.tag(sentences)
    assert served(Path("test.txt").read_text()) == render_corpus(model.predict(read_corpus("test.txt")))
    rows = [{"sentence": 1, "word": word, "pos": tag} for word, tag in sentences[0]]
    assert served(rows) == [{"chunk": tag} for tag in model.tag(sentences)[0]]
