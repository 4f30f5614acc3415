import pytest

TINY = """\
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
def project(tmp_path, monkeypatch):
    """The working folder: a project with a small corpus and `experiments/tiny.yaml`."""
    from esl_lab.corpus.catalogue.sample import synthetic_chunks
    from esl_lab.corpus.formats import render_corpus

    (tmp_path / "pyproject.toml").touch()
    for seed, name in enumerate(["train.txt", "test.txt"]):
        (tmp_path / name).write_text(render_corpus(synthetic_chunks(80, seed)))
    (tmp_path / "experiments").mkdir()
    (tmp_path / "experiments/tiny.yaml").write_text(TINY)
    monkeypatch.chdir(tmp_path)
    return tmp_path
