import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import evaluate
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.mentions import Mentions
from esl_lab.metrics.coreference import score_coreference

# For each of seven tokens, its entity or none.
partitions = st.lists(st.integers(-1, 3), min_size=7, max_size=7)


def obvious_recalls(keys, responses):
    def best(similarity):
        padded = responses + [set()] * (len(keys) - len(responses))
        return max(sum(map(similarity, keys, order)) for order in permutations(padded, len(keys)))

    def pieces(key):
        return sum(bool(key & other) for other in responses) + len(key - set().union(*responses))

    n_mentions = sum(map(len, keys))
    ratios = {
        "muc": (sum(len(key) - pieces(key) for key in keys), n_mentions - len(keys)),
        "bcub": (sum(len(key & other) ** 2 / len(key) for key in keys for other in responses), n_mentions),
        "ceafm": (best(lambda a, b: len(a & b)), n_mentions),
        "ceafe": (best(lambda a, b: 2 * len(a & b) / (len(a) + len(b))), len(keys)),
    }
    return {name: 100 * part / (whole or 1) for name, (part, whole) in ratios.items()}


@settings(max_examples=60)
@given(partitions, partitions)
def test_the_metrics_follow_their_definitions(gold, predicted):
    sides = [np.array(side) for side in (gold, predicted)]
    mentions = [Mentions.of(np.arange(7), np.arange(1, 8), side).take(side >= 0) for side in sides]
    keys, responses = ([set(np.flatnonzero(side == e)) for e in set(side) - {-1}] for side in sides)
    found = score_coreference(*mentions, np.array([0, 7]))
    recalls, precisions = obvious_recalls(keys, responses), obvious_recalls(responses, keys)
    for name in recalls:
        assert found.details[name]["recall"] == pytest.approx(recalls[name])
        assert found.details[name]["precision"] == pytest.approx(precisions[name])
    assert found.score == pytest.approx(np.mean([found.details[n]["f1"] for n in ("muc", "bcub", "ceafe")]))


def test_every_case_of_the_official_scorer(mirror, esl):
    folder = mirror("coref-scorer-cases")
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 24
    for case in cases:
        found = esl("evaluate", "coref", folder / case["key"], folder / case["response"], "--json").json
        for name in ("muc", "bcub", "ceafm", "ceafe"):
            expected = {key: 100 * value for key, value in case["scorer_output"][name].items()}
            assert found[name] == pytest.approx(expected, abs=0.01), (case["id"], name)


def test_singletons_count_unless_the_settings_say_otherwise():
    gold, predicted = (parse_corpus(f"a (1)\nb (1)\nc {cell}\n") for cell in ("(2)", "-"))
    scored = evaluate("coref", gold, predicted)
    assert scored.score == pytest.approx((100 + 80 + 200 / 3) / 3)
    assert (
        scored.details["without_singletons"]
        == evaluate("coref", gold, predicted, singletons=False).score
        == 100
    )


def test_any_mention_of_the_speaker_is_right_and_only_one_is_tried():
    def corpus(*cells):
        rows = zip(
            ["Ann", "she", "Bo", "w", "x", "y", "z"],
            ["(1)", "(1)", "(2)", "-", "-", "-", "-"],
            cells,
            strict=True,
        )
        return parse_corpus("#columns word coref quote\n" + "\n".join(map(" ".join, rows)))

    gold = corpus("(author:a)", "-", "(author:b)", "(quote:a)", "(quote:b)", "(quote)", "(quote:a)")
    predicted = corpus("-", "(author:1)", "(author:1)", "(quote:1)", "(quote:1)", "(quote)", "-")
    scored = evaluate("quote", gold, predicted)
    assert scored.counts.tolist() == [[2, 3, 4]]
    assert scored.details["spans"]["f1"] == pytest.approx(600 / 7)
    assert scored.details["attribution"] == pytest.approx(200 / 3)
    assert evaluate("quote", gold, gold).score == 100
