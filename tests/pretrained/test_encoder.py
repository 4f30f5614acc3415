import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from esl_lab import EslError, Model, read_corpus
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.table import Corpus
from esl_lab.pretrained import encoder as encoder_module
from esl_lab.pretrained.encoder import Encoder
from esl_lab.pretrained.settings import EncoderSettings

pytestmark = [pytest.mark.encoder, pytest.mark.usefixtures("encoder_cache")]

STORIES = synthetic_chunks(60, 0)
SENTENCES = STORIES.sentences(next(iter(STORIES.columns)))


def opened(name, **settings):
    return Encoder.open(EncoderSettings(name=str(name), **{"precision": "float32"} | settings))


def vectors(encoder, sentences, progress=None):
    corpus = Corpus.from_sentences(sentences)
    rows, table = encoder.vectors_of(corpus["1"], corpus.offsets, progress)
    return table[rows]


def slow_vectors(name, words, layers):
    """The whole network on one sentence, as the documentation of transformers would have it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(name)(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True).hidden_states
    mean = np.mean([states[layer][0].numpy() for layer in layers], axis=0)
    return np.array([mean[np.array(pieces.word_ids()) == word].mean(0) for word in range(len(words))])


@pytest.fixture
def encoded(monkeypatch):
    """The number of tokens in each call of the network."""
    from esl_lab.pretrained.network import Network

    counts, encode = [], Network.encode

    def counting(network, pieces, codes, *rest):
        counts.append(len(codes))
        return encode(network, pieces, codes, *rest)

    monkeypatch.setattr(Network, "encode", counting)
    monkeypatch.setattr(encoder_module, "_STEP_PIECES", 100)
    return counts


@pytest.fixture
def forget_networks():
    from esl_lab.pretrained.network import _load_network

    _load_network.cache_clear()
    return _load_network.cache_clear


@pytest.mark.parametrize(("written", "layers"), [(None, [1, 2]), (0, [0]), ("0..1", [0, 1])])
def test_a_vector_is_the_mean_of_its_pieces_and_layers(encoder_folder, written, layers):
    words = ["Unbelievably", ",", "de repente", "(", "cats", ")"]
    penn = [*words[:3], "-LRB-", "cats", "-RRB-"]
    found = vectors(opened(encoder_folder, layers=written), [["Hello"], penn, [], ["other"] * 9])
    assert found[1:7] == pytest.approx(slow_vectors(encoder_folder, words, layers), abs=5e-3)


def test_bfloat16_is_close_to_float32_on_any_hardware(tiny_encoder, monkeypatch, forget_networks):
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", "0")
    exact = vectors(opened(tiny_encoder), SENTENCES).astype(float)
    for is_fast in (True, False):
        monkeypatch.setattr("esl_lab.pretrained.network.is_fast_at_bfloat16", lambda fast=is_fast: fast)
        error = np.abs(vectors(opened(tiny_encoder, precision="bfloat16"), SENTENCES) - exact).mean()
        assert 0 < error < 0.02 * exact.std()
        forget_networks()


def test_words_that_the_tokeniser_drops_or_reserves_keep_their_places(tiny_encoder):
    encoder = opened(tiny_encoder)
    found = vectors(encoder, [["a", "\u00ad", "", "\u200b", "cat"]])
    assert np.array_equal(found, vectors(encoder, [["a", "😀", "😀", "😀", "cat"]]))
    assert np.array_equal(vectors(encoder, [["[SEP]"]]), vectors(encoder, [["[ sep ]"]]))


def test_a_long_sentence_is_read_in_overlapping_windows(encoder_folder):
    words = np.random.default_rng(0).choice(["the", "cat", "sat", "on", "a", "mat"], 1200).tolist()
    found = vectors(opened(encoder_folder), [words])
    # A window holds 508 of these words, and the next starts 381 later.
    assert found[:444] == pytest.approx(slow_vectors(encoder_folder, words[:508], [1, 2])[:444], abs=5e-3)
    assert found[444:790] == pytest.approx(
        slow_vectors(encoder_folder, words[381:889], [1, 2])[63:409], abs=5e-3
    )
    assert found[790:] == pytest.approx(slow_vectors(encoder_folder, words[-508:], [1, 2])[98:], abs=5e-3)
    assert np.isfinite(vectors(opened(encoder_folder), [["a-" * 2000]])).all()


def test_a_sentences_vectors_do_not_depend_on_its_batch(tiny_encoder, monkeypatch):
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", "0")
    encoder = opened(tiny_encoder)
    alone = np.concatenate([vectors(encoder, [sentence]) for sentence in SENTENCES])
    assert np.allclose(vectors(encoder, SENTENCES), alone, rtol=2e-3, atol=1e-5)


def test_any_subset_or_order_is_encoded_once(tiny_encoder, encoded, encoder_cache, monkeypatch):
    encoder, distinct = opened(tiny_encoder), {tuple(sentence) for sentence in SENTENCES}
    fresh = vectors(encoder, SENTENCES[:30] * 2)
    vectors(encoder, SENTENCES[::-1])
    assert sum(encoded) == sum(map(len, distinct))
    monkeypatch.setattr("esl_lab.pretrained.network.load_network", None)
    assert np.array_equal(vectors(opened(tiny_encoder), SENTENCES[:30] * 2), fresh)
    longest = max((word for sentence in SENTENCES for word in sentence), key=len)
    assert longest.encode() not in (encoder_cache / "sentences.sqlite").read_bytes()


def test_all_that_shapes_the_vectors_is_in_the_key(tiny_encoder, encoder_folder, encoded):
    for settings in ({}, {"layers": 2}, {"precision": "bfloat16"}):
        vectors(opened(tiny_encoder, **settings), [["a", "b"]])
    vectors(opened(tiny_encoder), [["a b"]])
    vectors(opened(encoder_folder), [["a", "b"]])
    (encoder_folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    vectors(opened(encoder_folder), [["a", "b"]])
    assert encoded == [2, 2, 2, 1, 2, 2]


def test_an_interruption_keeps_the_finished_work(tiny_encoder, encoded):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    encoder, reports = opened(tiny_encoder), []
    with pytest.raises(KeyboardInterrupt):
        vectors(encoder, SENTENCES, interrupt)
    finished = sum(encoded)
    vectors(encoder, SENTENCES, lambda *report: reports.append(report))
    rest = sum(map(len, {tuple(sentence) for sentence in SENTENCES})) - finished
    assert reports[0] == (0, rest) and reports[-1] == (rest, rest) and sum(encoded) == finished + rest


def test_sentences_that_a_stopped_process_claimed_are_still_encoded(tiny_encoder, monkeypatch):
    encoder = opened(tiny_encoder)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("esl_lab.pretrained.network.Network.encode", lambda *_: 1 / 0)
        vectors(encoder, SENTENCES)
    found = vectors(encoder, SENTENCES)
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", "0")
    assert np.array_equal(found, vectors(encoder, SENTENCES))


def test_two_that_start_together_share_the_work(tiny_encoder, encoded):
    encoder, second = opened(tiny_encoder), []

    def overtake(done, total):
        # The first has found the cache empty, and has done one step, when the second does the rest.
        if done and not second:
            second.append(vectors(encoder, SENTENCES))

    assert np.array_equal(vectors(encoder, SENTENCES, overtake), second[0])
    assert sum(encoded) == sum(map(len, {tuple(sentence) for sentence in SENTENCES}))


@pytest.mark.slow
def test_a_model_records_its_revision_and_needs_no_network(tiny_encoder, folder, spawn, network_log):
    model = Model("chunk", encoder=tiny_encoder, features="none", learner={"epochs": 2})
    model.fit(read_corpus("train.txt")).save("model.esl")
    (stored,) = model.to_state()["vectors"]["sources"]
    assert len(stored["settings"]["revision"]) == 40 and stored["settings"]["precision"] != "auto"

    process = spawn("predict", "model.esl", "test.txt", "-o", "out.txt")
    _, message = process.communicate()
    assert process.returncode == 0, message
    assert read_corpus("out.txt").fingerprint == model.predict(read_corpus("test.txt")).fingerprint
    assert network_log.read_text() == ""

    elsewhere = {"HF_HUB_CACHE": str(folder / "empty"), "HF_HUB_OFFLINE": "1", "ESL_ENCODER_CACHE_GB": "0"}
    _, message = spawn("predict", "model.esl", "test.txt", env=elsewhere).communicate()
    assert f"hf download {tiny_encoder} --revision {stored['settings']['revision']}" in message


def test_a_folder_is_known_by_its_contents(encoder_folder, tmp_path, monkeypatch, forget_networks):
    monkeypatch.chdir(tmp_path)
    encoder = Encoder.from_state(opened("models/tiny").to_state())
    (encoder_folder / "README.md").write_text("A note changes nothing.")
    vectors(encoder, [["a"]])
    forget_networks()
    shutil.copytree(encoder_folder, "kept")
    (encoder_folder / "vocab.txt").write_text("[UNK]\n")
    with pytest.raises(EslError, match="tiny has changed"):
        vectors(encoder, [["b"]])
    shutil.rmtree(encoder_folder)
    with pytest.raises(EslError, match="tiny is missing"):
        vectors(encoder, [["b"]])
    Path("kept").rename("tiny")
    assert vectors(encoder, [["b"]]).shape == (1, 128)


def change_config(folder, **values):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "vocab.txt").unlink(), "tokeniser's files are missing"),
        (lambda folder: (folder / "model.safetensors").unlink(), "holds no weights"),
        (lambda folder: (folder / "model.safetensors").write_text("cut"), "cannot be used as an encoder"),
        (lambda folder: (folder / "config.json").unlink(), "holds no encoder"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot be used as an encoder"),
        (lambda folder: change_config(folder, num_hidden_layers=6), "its weights lack encoder.layer.2"),
        (shutil.rmtree, "neither a folder nor a name"),
    ],
    ids=range(7),
)
def test_a_damaged_folder_is_refused(encoder_folder, damage, message):
    damage(encoder_folder)
    with pytest.raises(EslError, match=message):
        vectors(opened(encoder_folder), [["a"]])


def test_layers_that_it_lacks_are_refused(tiny_encoder):
    with pytest.raises(EslError, match=r"has 2 layers, so encoder\.layers cannot be 5\.\.8"):
        opened(tiny_encoder, layers="5..8")


def test_a_model_with_code_of_its_own_is_refused(encoder_folder, tmp_path):
    (encoder_folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    change_config(encoder_folder, model_type="own", auto_map={"AutoConfig": "own.A", "AutoModel": "own.B"})
    with pytest.raises(EslError, match="custom code"):
        vectors(opened(encoder_folder), [["a"]])
    assert not (tmp_path / "ran").exists()


def test_pytorchs_own_format_is_read_only_if_it_holds_nothing_but_tensors(encoder_folder):
    import torch
    from safetensors.torch import load_file

    expected = vectors(opened(encoder_folder), [["a"]])
    weights = {
        name: tensor.clone() for name, tensor in load_file(encoder_folder / "model.safetensors").items()
    }
    (encoder_folder / "model.safetensors").unlink()
    torch.save(weights, encoder_folder / "pytorch_model.bin")
    assert np.array_equal(vectors(opened(encoder_folder), [["a"]]), expected)
    torch.save(weights | {"other": Path("a")}, encoder_folder / "pytorch_model.bin")
    with pytest.raises(EslError, match="Weights only load failed"):
        vectors(opened(encoder_folder), [["a"]])
