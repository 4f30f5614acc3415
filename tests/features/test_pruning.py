"""Dropping a trained model's lightest features, and storing what is left in few bytes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from esl_lab import Model
from esl_lab.lab.analysis import explain
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.model.packing import packed, unpacked

PRUNING = {"keep": 0.25, "min_features": 50}


def chunker(pruning):
    learner = {"epochs": 3, "pruning": pruning}
    return Model("chunk", features="manual", learner=learner).fit(probe_corpora("chunks")[0])


def weights_of(model):
    """Each feature's weights by label."""
    stored, found = model.task.generators["tokens"].scorer.to_arrays(), {}
    for owner, label, weight in zip(stored["owners"], stored["labels"], stored["weights"], strict=True):
        found.setdefault(tuple(stored["features"][owner]), {})[label] = weight
    return found


@pytest.fixture(scope="module")
def small():
    return chunker(PRUNING)


def test_the_heaviest_features_stay_with_their_weights(small):
    whole, kept = weights_of(chunker(None)), weights_of(small)
    norms = {feature: np.linalg.norm(list(own.values())) for feature, own in whole.items()}
    assert len(kept) == pytest.approx(len(whole) / 4, rel=0.05)
    cut = min(norms[feature] for feature in kept)
    assert cut > max(norms[feature] for feature in whole.keys() - kept.keys())
    for feature, own in kept.items():
        expected = {label: weight for label, weight in whole[feature].items() if abs(weight) >= cut / 8}
        assert own == pytest.approx(expected, rel=1e-3)


def test_a_small_family_is_left_whole():
    assert weights_of(chunker({"keep": 0.25})) == weights_of(chunker(None))


def test_a_pruned_model_is_the_saved_one_and_can_be_explained_and_trained_further(small, tmp_path):
    _, dev = probe_corpora("chunks")
    small.save(tmp_path / "m")
    loaded = Model.load(tmp_path / "m")
    assert weights_of(loaded) == weights_of(small)
    assert [one.lead for one in explain(loaded, dev)] == [one.lead for one in explain(small, dev)] != []
    further = loaded.continued(learner={"pruning": None}).fit(dev)
    assert weights_of(further).keys() > weights_of(small).keys()
    assert further.score(dev) > loaded.score(dev)


def test_training_further_does_not_wear_a_pruned_model_away(small):
    model, few = small, probe_corpora("chunks")[1].select([0, 1])
    for _ in range(3):
        model = model.continued().fit(few)
    assert len(weights_of(small)) <= len(weights_of(model)) < 1.5 * len(weights_of(small))


NUMBERS = st.sampled_from([np.int8, np.int32, np.int64, np.uint64, np.float16, np.float32, np.float64, bool])


@given(arrays.arrays(NUMBERS, arrays.array_shapes(max_dims=3, min_side=0)), st.booleans())
def test_packing_loses_nothing(array, is_sorted):
    array = np.sort(array) if is_sorted else array
    small, packing = packed(array)
    restored = unpacked(small, packing)
    assert small.nbytes <= array.nbytes and restored.flags.c_contiguous
    np.testing.assert_array_equal(restored, array, strict=True)
