"""The CRF's gradients against finite differences, its penalties, and its probabilities as users get them."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from esl_lab import EslError, Model, evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus
from esl_lab.lab import analysis
from esl_lab.lab.identity.probe_corpus import probe_corpora, probe_text
from esl_lab.learners.problem import NEGLIGIBLE_GRADIENT
from esl_lab.model.calibration import USUAL_TEMPERATURE
from esl_lab.tasks.tagging.problem import pair_part, token_part
from tests.decoders.test_trees import all_trees

CRF = {"kind": "crf", "epochs": 4}
BARELY_TRAINED = {"kind": "crf", "epochs": 1, "rate": 0.002, "dropout": 0}
SMALL_EFG = {"kind": "efg", "max_templates": 8}


def check_gradient(log_likelihood, values, parts, found):
    """`parts` names each of `values`. Those that `found` leaves out must be negligible."""
    found = dict(zip(*(array.tolist() for array in found), strict=True))
    assert len(found) > 3
    for part, nudge in zip(parts, 1e-4 * np.eye(len(values)), strict=True):
        slope = (log_likelihood(values + nudge) - log_likelihood(values - nudge)) / 2e-4
        if part in found:
            assert found.pop(part) == pytest.approx(slope, abs=5e-4)
        else:
            assert abs(slope) < 1.1 * NEGLIGIBLE_GRADIENT
    assert not found


@pytest.mark.parametrize(("middle", "margin"), [("I-X", 0.0), ("I-X", 2.0), ("_", 2.0)])
def test_the_gradient_of_a_tag_sequence(trained_stage, middle, margin):
    text = f"a B-X\nb {middle}\nc O\nb B-X\n\nb B-X\nc O\n\nc B-X\na I-X\n\n"
    settings = {"features": "basic", "scheme": "iob2", "unlabelled": "_", "learner": CRF | {"epochs": 1}}
    stage = trained_stage("chunk", parse_corpus(text), **settings)
    problem, n_tokens, n_tags = stage.problem, 4, 3
    transitions, gold = problem.tagger.transitions, problem.gold_tags[:n_tokens]
    all_pairs = list(product(range(n_tags + 1), repeat=2))
    is_right = np.array(
        [np.eye(n_tags, dtype=bool)[code] if code >= 0 else problem.choices[-1 - code] for code in gold]
    )
    costs = -margin * is_right * (gold != -1)[:, None]
    legal = [
        tags
        for tags in product(range(n_tags), repeat=n_tokens)
        if all(transitions.between(*pair) > -1e9 for pair in pairwise([n_tags, *tags, n_tags]))
    ]

    def log_likelihood(values):
        scores, pairs = (
            values[: costs.size].reshape(costs.shape),
            values[costs.size :].reshape(n_tags + 1, -1),
        )
        totals = np.array(
            [
                (scores + costs)[range(n_tokens), tags].sum()
                + sum(pairs[pair] for pair in pairwise([-1, *tags, -1]))
                for tags in legal
            ]
        )
        return logsumexp(totals[is_right[range(n_tokens), legal].all(axis=1)]) - logsumexp(totals)

    scored = problem.score(0)
    pair_scores = np.array([transitions.between(*pair) for pair in all_pairs]).clip(-1e3)
    values = np.concatenate([scored[1][:, :n_tags].ravel(), pair_scores]).astype(float)
    parts = [token_part(*cell) for cell in np.ndindex(costs.shape)] + [
        pair_part(0, *pair) for pair in all_pairs
    ]
    check_gradient(log_likelihood, values, parts, stage.likelihood().gradient(0, scored, margin))


@pytest.mark.parametrize("margin", [0.0, 2.0])
@pytest.mark.slow
def test_the_gradient_of_a_tree(trained_stage, margin):
    train = probe_corpora("treebank")[0]
    stage = trained_stage(
        "parse", train, features="basic", pruner=None, labeller=None, learner=BARELY_TRAINED
    )
    sentence = int(np.diff(train.offsets).argmin())
    scored = stage.problem.score(sentence)
    graph, gold = scored[0].graph, stage.problem.gold(sentence, scored)
    arc_of = {arc: number for number, arc in enumerate(zip(graph.modifiers, graph.heads, strict=True))}
    trees = np.array(
        [[arc_of[arc] for arc in enumerate(heads, start=1)] for heads in all_trees(len(gold), True, False)]
    )

    def log_likelihood(scores):
        return scores[gold].sum() - logsumexp((scores[trees] + margin * (trees != gold)).sum(axis=1))

    values = scored[1].astype(float)
    found = stage.likelihood().gradient(sentence, scored, margin)
    check_gradient(log_likelihood, values, range(len(values)), found)


def weights_of(**penalties):
    model = Model("pos", features="basic", learner=CRF | penalties).fit(probe_corpora("tags")[0])
    return model.task.generators["tokens"].to_state()["weights"]["weights"]


def test_l1_leaves_fewer_weights_and_l2_smaller_ones():
    plain = weights_of()
    assert np.count_nonzero(weights_of(l1=1)) < np.count_nonzero(plain) / 3
    assert np.linalg.norm(weights_of(l2=10)) < 0.7 * np.linalg.norm(plain)


@pytest.fixture(scope="module", params=[("pos", "tags"), ("chunk", "chunks"), ("parse", "treebank")], ids=str)
def case(request):
    task, layout = request.param
    train, dev = probe_corpora(layout)
    return Model(task, features=SMALL_EFG, learner=CRF).fit(train, dev), dev, layout


def test_marginals_add_up_and_bound_the_answers_probability(case):
    model, dev, _ = case
    marginals = [token for sentence in model.marginals(dev) for token in sentence]
    answers = model.predict(dev)[model.settings.target]
    of_answers = np.array([token[answer] for token, answer in zip(marginals, answers.strings(), strict=True)])
    assert [sum(token.values()) for token in marginals] == pytest.approx([1] * dev.n_tokens, abs=1e-5)
    if model.task_name == "chunk":
        assert (model.probabilities(dev) <= of_answers + 1e-9).all()
    else:
        assert model.probabilities(dev) == pytest.approx(of_answers)


def test_probabilities_are_calibrated_and_can_be_plotted(case):
    model, dev, _ = case
    table = analysis.reliability_table(model, dev, bins=4)
    assert analysis.calibration_error(table) < 4
    headline = model.evaluate(dev).details["precision"] if model.task_name == "chunk" else model.score(dev)
    assert 100 * np.average(table["right"], weights=table["answers"]) == pytest.approx(headline, abs=3)
    assert f"{analysis.calibration_error(table):.1f}%" in analysis.plot_reliability(table).to_svg()


def test_the_command_writes_them_and_its_output_can_be_scored(case, esl, tmp_path):
    model, dev, layout = case
    model.save(tmp_path / "crf.esl")
    gold, output = tmp_path / "dev.txt", tmp_path / "output.txt"
    gold.write_text(probe_text(layout, range(12, 20)))
    assert esl("predict", tmp_path / "crf.esl", gold, "--probabilities", "-o", output).status == 0
    written = read_corpus(output)
    cells = list(written.columns.values())[-1].strings()
    values = [float(cell.rpartition("Probability=")[2]) for cell in cells]
    assert values == pytest.approx(model.probabilities(dev), abs=1e-4)
    assert evaluate(model.task_name, read_corpus(gold), written).score == model.score(dev)


def test_the_temperature_is_given_or_fitted_before_any_refit():
    train, dev = probe_corpora("tags")

    def temperature(*corpora, **learner):
        return Model("pos", features="basic", learner=CRF | learner).fit(*corpora).temperature

    assert temperature(train) == USUAL_TEMPERATURE
    assert temperature(train, dev, temperature=1.25) == 1.25
    assert temperature(train, dev, refit=True) == temperature(train, dev) != USUAL_TEMPERATURE
    # A model that was trained to lead by more must be cooled by more.
    assert temperature(train, dev, margin=6) > temperature(train, dev, margin=0)


def test_a_perceptron_has_no_probabilities():
    train, dev = probe_corpora("tags")
    model = Model("pos", features="basic", learner={"epochs": 1}).fit(train)
    with pytest.raises(EslError, match="perceptron, gives no probabilities"):
        model.predict(dev, probabilities=True)
