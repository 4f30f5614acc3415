from collections import Counter
from dataclasses import replace

import pytest

from esl_lab import Corpus, EslError
from esl_lab.lab import analysis


def test_templates_account_for_every_feature_and_all_the_weight(efg):
    table = analysis.template_table(efg, "tokens").set_index("template")
    weights = analysis.heaviest_features(efg, top=10**6, family="tokens")
    assert table["features"].sum() == weights["feature"].nunique()
    its_own = analysis.heaviest_features(efg, top=10**6, template="pos[0]")
    assert its_own["feature"].str.fullmatch(r"pos\[0\]=\S+").all()
    assert table.loc["pos[0]", "mass"] == pytest.approx(
        its_own["weight"].abs().sum() / weights["weight"].abs().sum()
    )


def test_the_heaviest_features_read_as_the_grammar_that_made_the_data(efg):
    table = analysis.heaviest_features(efg, top=3, template="pos[0]", label="S-PP")
    assert table.loc[table["weight"].idxmax(), "feature"] == "pos[0]=IN"
    assert table["weight"].abs().is_monotonic_decreasing


def test_a_loss_is_the_score_of_a_model_without_those_weights(efg, dev):
    before = efg.score(dev)
    losses = analysis.template_losses(efg, dev, "tokens")
    generator = efg.task.generators["tokens"]
    arrays = generator.scorer.to_arrays()
    for number, template in enumerate(generator.templates):
        weights = arrays["weights"] * (arrays["features"][arrays["owners"], 0] != number)
        without = replace(generator, scorer=generator.scorer.with_arrays(arrays | {"weights": weights}))
        lost = before - efg.with_generators({"tokens": without}).score(dev)
        assert losses.set_index("template").loc[str(template), "lost"] == pytest.approx(lost)
    assert losses.loc[0, "lost"] > 0
    assert efg.score(dev) == before


def test_templates_are_compared_whatever_their_order(fit):
    one = fit({"kind": "manual", "templates": ["pos[0] pos[1]", "word[0] pos[0] pos[-1]"]})
    other = fit({"kind": "manual", "templates": ["pos[1] pos[0]", "pos[-1] pos[0]"]})
    assert analysis.compare_templates(one, other)[["template", "found", "within"]].to_numpy().tolist() == [
        ["pos[0] pos[1]", "both", ""],
        ["word[0] pos[-1] pos[0]", "induced only", ""],
        ["pos[-1] pos[0]", "manual only", "word[0] pos[-1] pos[0]"],
    ]
    recurring = analysis.recurring_templates([one, other, other]).set_index("template")["models"]
    assert recurring.to_dict() == {"pos[0] pos[1]": 3, "pos[-1] pos[0]": 2, "word[0] pos[-1] pos[0]": 1}


def test_confusions_count_the_wrong_tags(efg, dev):
    pairs = zip(dev["chunk"].strings(), efg.predict(dev)["chunk"].strings(), strict=True)
    table = analysis.confusions(efg, dev)
    assert table.set_index(["gold", "predicted"])["count"].to_dict() == Counter(
        p for p in pairs if p[0] != p[1]
    )
    assert table["count"].is_monotonic_decreasing
    assert analysis.confusions(efg, efg.predict(dev)).empty


def test_the_worst_sentence_is_the_one_whose_removal_helps_most(efg, dev):
    few = dev.select(range(25))
    gains = [
        efg.score(few.select([n for n in range(25) if n != left_out])) - efg.score(few)
        for left_out in range(25)
    ]
    worst = analysis.worst_sentences(efg, few).iloc[0]
    assert worst["cost"] == pytest.approx(max(gains)) == gains[worst["sentence"]]
    assert worst["text"] == " ".join(few.sentences("word")[worst["sentence"]])


def test_what_a_model_lacks_is_named(efg, fit):
    with pytest.raises(EslError, match="Did you mean 'tokens'"):
        analysis.template_table(efg, "token")
    with pytest.raises(EslError, match="Did you mean 'B-NP'"):
        analysis.heaviest_features(efg, label="B-NPs")
    with pytest.raises(EslError, match="solver=explicit"):
        analysis.template_table(fit({"kind": "kernel", "solver": "dual"}))
    with pytest.raises(EslError, match="only EFG grows trees"):
        analysis.draw_efg_tree(fit("basic"))


def test_words_stay_text_in_notebooks_and_figures(fit):
    words = ["<b>", r"$\x$", "a|b"]
    corpus = Corpus.from_sentences(
        [[(word, word, tag)] for word, tag in zip(words, ["B-<i>", "O", "O"], strict=True)] * 5
    )
    model = fit("efg", corpus)
    explanation = analysis.explain(model, corpus)[0]
    for shown in (corpus, explanation):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
    assert "word, pos → chunk" in model._repr_html_()
    for picture in (
        analysis.draw_efg_tree(model),
        analysis.plot_explanation(analysis.explain(model, corpus, 1)[0]),
    ):
        assert r"$\x$" in picture.to_svg()
        assert picture._repr_png_()[0].startswith(b"\x89PNG")
