import pytest

from esl_lab import Model
from esl_lab.learners.training import Training


@pytest.fixture
def trained_stage(monkeypatch):
    """A function that trains a model, and gives its last stage with the weights that training left."""

    def train(task, corpus, **settings):
        stages, fit = [], Training.fit
        monkeypatch.setattr(Training, "fit", lambda self, stage: stages.append(stage) or fit(self, stage))
        Model(task, **settings).fit(corpus)
        return stages[-1]

    return train
