import pytest

from esl_lab import Model
from esl_lab.features.generator import Generator
from esl_lab.learners.training import Training


@pytest.fixture
def trained_stage(monkeypatch):
    """A function that trains a model, and gives its last stage with the weights that training left."""

    # The last epoch would hand its memory over to the trained model, and leave the stage without weights.
    averaged = Generator.averaged
    monkeypatch.setattr(Generator, "averaged", lambda self, steps, is_last=False: averaged(self, steps))

    def train(task, corpus, **settings):
        stages, fit = [], Training.fit
        monkeypatch.setattr(Training, "fit", lambda self, stage: stages.append(stage) or fit(self, stage))
        Model(task, **settings).fit(corpus)
        return stages[-1]

    return train
