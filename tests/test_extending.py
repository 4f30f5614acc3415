"""Users' own features and tasks, with the examples of docs/extending.md."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model, plugins, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.crfpp import crfpp_columns, crfpp_templates
from esl_lab.errors import EslWarning
from esl_lab.lab.results import read_result
from esl_lab.lab.results.contrasts import contrast
from esl_lab.tasks.derived import entropy_cuts

FUNCTION, PLAIN_TASK, METRIC, FASTER_TASK, COMPILED_TASK = re.findall(
    r"```python\n(.*?)```",
    (Path(__file__).parents[1] / "docs/extending.md").read_text(encoding="utf-8"),
    re.S,
)


def test_a_function_of_a_word_is_needed_again_to_load_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "ATTRIBUTES", {})
    exec(FUNCTION, {})
    train = parse_corpus("cat one\nidea three\n\n" * 10)
    Model("pos", basic_features={"word.vowels": 0}).fit(train).save(tmp_path / "m")
    assert Model.load(tmp_path / "m").tag([["dog", "audit"]]) == [["one", "three"]]
    plugins.ATTRIBUTES.clear()
    with pytest.raises(EslError, match=r"m: unknown attribute 'vowels'.*ESL_PLUGINS"):
        Model.load(tmp_path / "m")


def translations(n_sentences, seed):
    """Words are shuffled, so only the conjunction of a word with its translation finds their partners."""
    random, lines = np.random.default_rng(seed), []
    for _ in range(n_sentences):
        words = random.permutation(8)[: random.integers(2, 5)].tolist()
        shuffled = random.permutation(words).tolist()
        lines += [f"e{word} en {len(words) + shuffled.index(word) + 1}\n" for word in words]
        lines += [*(f"p{word} pt _\n" for word in shuffled), "\n"]
    return "".join(lines)


@pytest.fixture
def aligner(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "TASKS", {})
    monkeypatch.setattr(plugins, "METRICS", dict(plugins.METRICS))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ESL_PLUGINS", "align.py")
    Path("pyproject.toml").touch()
    Path("align.py").write_text(PLAIN_TASK + METRIC + FASTER_TASK)
    Path("pairs.txt").write_text(translations(80, 0))
    Path("new.txt").write_text(translations(20, 1))


def test_the_manuals_plain_task_in_each_command(aligner, esl):
    assert esl("train", "align", "pairs.txt", "-o", "align.esl", "--no-track").status == 0
    Path("bare.txt").write_text(re.sub(r" \S+$", "", Path("new.txt").read_text(), flags=re.M))
    assert esl("predict", "align.esl", "bare.txt").out == Path("new.txt").read_text()
    assert esl("predict", "align.esl", "new.txt", "-o", "aligned.txt").status == 0
    assert esl("evaluate", "align", "new.txt", "aligned.txt", "--json").json["score"] == 100
    assert "english portuguese" in esl("templates", "align.esl").out
    (decision,) = esl("explain", "align.esl", "new.txt", "--token", "2", "--json").json
    assert decision["chosen"] == Path("new.txt").read_text().split()[5] != decision["rival"]
    assert decision["lead"] > 0


@pytest.mark.parametrize("learner", ["perceptron", "mira"])
@pytest.mark.parametrize(
    "features",
    ["efg", "kernel", {"kind": "kernel", "solver": "dual"}, {"templates": ["english portuguese"]}],
)
def test_the_manuals_plain_task_with_each_generator_and_learner(aligner, features, learner):
    model = Model("align", features=features, learner={"kind": learner}).fit(read_corpus("pairs.txt"))
    model.save("m")
    assert Model.load("m").score(read_corpus("new.txt")) == 100


def test_the_manuals_compiled_decoder(aligner):
    assert Model("loose_align").fit(read_corpus("pairs.txt")).score(read_corpus("new.txt")) == 100


def test_the_manuals_metric_in_tables_and_result_files(aligner, esl, monkeypatch):
    Path("aligning.yaml").write_text(
        "task: align\nmetric: jaccard\ncorpus: {train: pairs.txt, test: new.txt}\nseeds: [0]\n"
        "systems: {efg: {}, manual: {}}\n"
    )
    done = esl("run", "aligning.yaml")
    assert done.status == 0 and "jaccard" in done.out, done.err
    efg, manual = read_result("results/aligning.json").systems
    assert efg.score == 100 and contrast(efg, manual).is_significant

    Path("align.py").write_text(PLAIN_TASK + METRIC.replace("100 *", "50 *"))
    assert "the plugin 'jaccard metric'" in esl("status").out

    monkeypatch.delenv("ESL_PLUGINS")
    del plugins.METRICS["jaccard"], plugins.TASKS["align"]
    efg, manual = read_result("results/aligning.json").systems
    with pytest.warns(EslWarning, match="'jaccard' are not compared"):
        assert efg.score == 100 and contrast(efg, manual) is None


@pytest.mark.slow
def test_the_manuals_compiled_task(esl, tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "TASKS", {})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ESL_PLUGINS", "pick.py")
    text = "cats no\nsleep yes\nhere no\n\nthe no\nbig no\ndog no\nbarked yes\n\n" * 5
    Path("pick.py").write_text(COMPILED_TASK)
    Path("verbs.txt").write_text(text)
    arguments = ("-o", "verbs.esl", "--dev", "verbs.txt", "--set", "learner.margin=5", "--no-track")
    assert esl("train", "pick", "verbs.txt", *arguments).status == 0
    assert esl("predict", "verbs.esl", "verbs.txt").out == text
    assert esl("evaluate", "pick", "verbs.txt", "verbs.txt", "--json").json["score"] == 100


def test_cuts_fall_where_the_class_changes_even_among_large_numbers():
    numbers = np.append(1e12 + np.arange(300.0), np.nan)
    assert entropy_cuts(numbers, np.append(np.arange(300) // 100, 0)) == [1e12 + 99.5, 1e12 + 199.5]


def test_numeric_columns_generalise_and_are_written_back_unchanged():
    train = Corpus.from_sentences([[("x", str(n), "high" if n > 50 else "low")] for n in range(0, 100, 2)])
    model = Model("pos", columns="word,size,pos", inputs="word,size", numeric="size").fit(train)
    assert render_corpus(model.predict(parse_corpus("x 3.5\n\nx 1e3"))) == "x 3.5 low\n\nx 1e3 high\n\n"
    with pytest.raises(EslError, match="line 1: '1,5' in 'size' is not a number"):
        model.predict(parse_corpus("x 1,5"))


def test_exported_crfpp_templates_and_columns_train_the_same_model():
    train = parse_corpus("The DT B-NP\ncat NN I-NP\nsat VBD B-VP\n\nCats NNS B-NP\nsit VBP B-VP\n\n" * 5)
    # Dropout's draws follow the columns' order, which the export changes.
    chunker = partial(Model, "chunk", learner={"dropout": 0})
    model = chunker(features="manual").fit(train)
    data = parse_corpus(render_corpus(crfpp_columns(model, train)))
    again = chunker(features={"kind": "manual", "templates": crfpp_templates(model).split("\n")}).fit(data)
    assert data.sentences("1")[0] == ["the", "cat", "sat"]
    assert again.confidences(data).tolist() == model.confidences(train).tolist()
