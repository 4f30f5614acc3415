import pytest

from esl_lab import Model
from esl_lab.corpus.catalogue.sample import synthetic_chunks

WINDOW = {"word": "-1..1", "pos": "-1..1"}


@pytest.fixture(scope="package")
def train():
    return synthetic_chunks(300, 0)


@pytest.fixture(scope="package")
def dev():
    return synthetic_chunks(100, 1)


@pytest.fixture(scope="package")
def fit(train):
    def fit(features, corpus=train, **settings):
        settings = {"basic_features": WINDOW, "learner": {"epochs": 3, "margin": 5}} | settings
        return Model("chunk", features=features, **settings).fit(corpus)

    return fit


@pytest.fixture(scope="package")
def efg(fit):
    return fit({"kind": "efg", "max_templates": 8})
