import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model
from esl_lab.files import atomic_write, read_text
from esl_lab.learners.monitor import Monitor
from esl_lab.learners.training import FitCache
from esl_lab.model import FitContext, resolve_settings
from esl_lab.model.chain import fit_chain
from esl_lab.model.file import read_model_file, write_model_file


def noisy_corpus(seed, n_sentences=60):
    random = np.random.default_rng(seed)
    words = random.integers(12, size=(n_sentences, 6))
    tags = (words + np.roll(words, 1, axis=1) + (random.random(words.shape) < 0.2)) % 3
    return Corpus.from_sentences(
        [[(f"w{w}", f"t{t}") for w, t in zip(*pair, strict=True)] for pair in zip(words, tags, strict=True)]
    )


@pytest.fixture
def saved(tmp_path):
    def save(model, name="model"):
        model.save(tmp_path / name)
        return (tmp_path / name).read_bytes()

    return save


def test_the_same_seed_gives_the_same_file(saved):
    first, again, other = (saved(Model("pos", seed=seed).fit(noisy_corpus(0))) for seed in (3, 3, 4))
    assert first == again != other


def test_cold_and_warm_caches_give_the_same_model(saved):
    shared = FitContext(cache=FitCache())
    Model("pos", seed=1, learner={"margin": 3}, features={"damping": 0.9}).learn(
        noisy_corpus(0), None, shared
    )
    for seed in (0, 1):
        warm = Model("pos")
        warm.learn(noisy_corpus(seed), None, shared)
        assert saved(warm) == saved(Model("pos").fit(noisy_corpus(seed)))


def test_the_final_fit_uses_both_corpora_for_the_best_number_of_epochs():
    train, dev, test = noisy_corpus(0), noisy_corpus(1, 20), noisy_corpus(2)
    refitted = Model("pos", learner={"refit": True}).fit(train, dev)
    direct = Model("pos", learner={"epochs": refitted.best_epochs["main"]}).fit(Corpus.concat([train, dev]))
    assert refitted.predict(test).fingerprint == direct.predict(test).fingerprint


def test_a_loaded_model_has_its_settings_templates_and_trees(tmp_path):
    model = Model("pos", features={"trees": 2}).fit(noisy_corpus(0))
    model.save(tmp_path / "m")
    loaded = Model.load(tmp_path / "m")
    assert (loaded.settings, loaded.templates) == (model.settings, model.templates)
    assert loaded.task.generators["tokens"].forest.outline(1) == model.task.generators[
        "tokens"
    ].forest.outline(1)


def test_a_truncated_or_altered_file_gives_a_clear_error(saved, tmp_path):
    model = Model("pos").fit(noisy_corpus(0))
    whole, expected = saved(model), model.score(noisy_corpus(1))
    random = np.random.default_rng(0)
    for position in random.integers(len(whole), size=40):
        for data in (
            whole[:position],
            whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :],
        ):
            (tmp_path / "bad").write_bytes(data)
            try:
                assert Model.load(tmp_path / "bad").score(noisy_corpus(1)) == expected
            except EslError as error:
                assert "bad" in str(error)


@pytest.mark.parametrize("array", ["owners", "labels", "features"])
def test_an_index_out_of_range_never_reaches_a_kernel(array, saved, tmp_path):
    saved(Model("pos").fit(noisy_corpus(0)))
    with read_model_file(tmp_path / "model") as state:
        state["generators"]["tokens"]["weights"][array].flat[0] = 10**9
    write_model_file(tmp_path / "model", state)
    with pytest.raises(EslError, match="damaged"):
        Model.load(tmp_path / "model")


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("model.json", json.dumps({"format_version": 99}))
    with pytest.raises(EslError, match=r"format 99.*Upgrade"):
        Model.load(tmp_path / "m")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "m") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("m", "old")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": {"marign": 1}}, "learner.marign: unknown key. Did you mean 'margin'"),
        ({"features": {"kind": "kernel", "degre": 2}}, "features.degre: unknown key. Did you mean 'degree'"),
        ({"features": "kernal"}, "features: unknown kind 'kernal'. Did you mean 'kernel'"),
        ({"learner": {"epochs": 0}}, "learner.epochs: .* greater than or equal to 1, not 0"),
        ({"basic_features": {"word": "2..-2"}}, "basic_features.word: give offsets"),
        ({"basic_features": {"word.sufix3": 0}}, "Did you mean 'suffix3'"),
        ({"without": "word.lowr"}, "no basic feature is called 'word.lowr'"),
        ({"inputs": "word,pos"}, "'pos' is what the model predicts"),
        ({"predicted": {"tag": {}}}, "predicted.tag.task: unknown task"),
    ],
)
def test_bad_settings_name_the_key(settings, message):
    with pytest.raises(EslError, match=message):
        Model("pos", **settings).fit(noisy_corpus(0))


@pytest.mark.parametrize(
    ("folds", "expected"), [(0, ["x", "x", "y", "z"] * 2), (2, ["x", "x", "z", "y"] * 2)]
)
def test_jackknifed_columns_come_from_models_that_never_saw_the_sentence(folds, expected):
    # The two halves disagree about the last two words.
    halves = [[("a", "x"), ("b", "x"), (one, "y"), (other, "z")] for one, other in ("cd", "dc")]
    train = Corpus.from_sentences([[token] for half in halves for token in half], ["word", "pos"])
    link = {"features": "basic", "basic_features": {"word": 0}, "learner": {"epochs": 50, "margin": 3}}
    settings = resolve_settings("chunk", {"predicted": {"pos": link}, "jackknife": folds})
    assert fit_chain(Model, settings, train, Monitor(), read_text)[1]["pos"].strings() == expected


def test_the_library_starts_without_the_workbench():
    code = "import sys; from esl_lab import Model; Model('chunk'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "esl_lab.model" in loaded
    assert not {"mlflow", "optuna", "dask", "matplotlib", "pandas"} & set(loaded)


INTERRUPTED_FITS = """
from esl_lab import Corpus, Model

corpus = Corpus.from_sentences([[("a", "x"), ("b", "y")]] * 3)
Model("pos", features="basic").fit(corpus, corpus)
for attempt in range(150):
    model = Model("pos", features="basic", learner={"epochs": 10_000, "patience": None})
    interrupt(lambda: model.fit(corpus, corpus), after=0.01 + attempt / 50_000)
"""


@pytest.mark.slow
def test_ctrl_c_at_any_moment_of_training_is_a_keyboard_interrupt(count_interrupts):
    assert count_interrupts(INTERRUPTED_FITS) >= 145
