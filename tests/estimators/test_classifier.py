import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from esl_lab import EslError
from esl_lab.estimators import TableClassifier


def test_it_passes_scikit_learns_checks():
    results = check_estimator(TableClassifier(), on_fail=None, on_skip=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
    assert sum(result["status"] == "passed" for result in results) > 50


def test_the_manuals_classifier_finds_the_conjunction_and_its_columns_by_name(manual):
    assert "colour[0] size[0]" in map(str, manual["classifier"].templates_)
    restored = pickle.loads(pickle.dumps(manual["classifier"]))
    table = pd.DataFrame({"size": [35.5, 3, 35], "note": "x", "colour": ["red", "red", "blue"]})
    assert restored.predict(table).tolist() == [True, False, False]
    assert (restored.decision_function(table) > 0).tolist() == [True, False, False]
    with pytest.raises(EslError, match="no column 'colour'"):
        restored.predict(table[["size"]])


def test_a_multiclass_table_with_missing_values():
    X = np.array([[0, 1], [1, np.nan], [1, 1], [0, np.nan]] * 10)
    y = ["a", "b", "c", "c"] * 10
    assert TableClassifier(features="kernel", degree=2, epochs=30).fit(X, y).score(X, y) == 1


def test_scores_follow_the_classes_and_agree_with_the_models_own_search():
    """As strings, the labels 2, 10 and 100 sort in another order."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.choice(list("xyz"), 200), "b": random.choice(list("pqrs"), 200)})
    classifier = TableClassifier().fit(table, random.choice([2, 10, 100], 200, p=[0.5, 0.3, 0.2]))
    tags = classifier.model_.tag([[row] for row in table.itertuples(index=False, name=None)])
    assert classifier.predict(table).tolist() == [int(tag) for (tag,) in tags]
    assert classifier.decision_function(table).shape == (200, 3)
