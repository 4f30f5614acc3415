from pathlib import Path

import pytest

from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import render_corpus

TINY = """\
name: reported
task: chunk
corpus: {train: ../train.txt, test: ../test.txt}
basic_features: {word: -1..1, pos: -1..1}
learner: {epochs: 2}
keep_model: false
seeds: [0, 1]
systems:
  efg: {features: {max_templates: 5}}
  basic: {without: [pos]}
"""


@pytest.fixture
def edit():
    def edit(path, old, new):
        text = Path(path).read_text()
        assert old in text
        Path(path).write_text(text.replace(old, new, 1))

    return edit


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder: a project with a small corpus and `experiments/tiny.yaml`."""
    (tmp_path / "pyproject.toml").touch()
    for seed, name in enumerate(["train.txt", "test.txt"]):
        (tmp_path / name).write_text(render_corpus(synthetic_chunks(80, seed)))
    (tmp_path / "experiments").mkdir()
    (tmp_path / "experiments/tiny.yaml").write_text(TINY)
    monkeypatch.chdir(tmp_path)
    return tmp_path
