import pytest

from esl_lab import EslError, Model
from esl_lab.corpus.formats import parse_corpus
from esl_lab.lab.identity.probe_corpus import probe_corpora, probe_text
from esl_lab.lab.specs import load_spec
from esl_lab.tasks.written_templates import built_in_templates

TRAIN, DEV = probe_corpora("entities")
BRIEF = {"features": "basic", "learner": {"epochs": 2}}
WITH_POS = "Ana NNP B-PER\nlives VBZ O\nin IN O\nRio NNP B-LOC\n\nIt PRP O\nrains VBZ O\n\n" * 6


def sentences(tags):
    return [list(zip("abcd", tags.split(), strict=True))] * 3


@pytest.mark.parametrize(
    ("tags", "preset"),
    [
        ("B-PER I-PER O O", "entities"),
        ("per per 0 0", "entities"),
        ("S-drug O O O", "entities"),
        ("B-NP O O O", "phrases"),
        ("B-X I-X B-Y I-Y", "phrases"),
    ],
)
def test_words_and_answers_alone_choose_the_preset(tags, preset):
    assert Model("chunk", **BRIEF).fit(sentences(tags)).settings.preset == preset


def test_tokens_without_a_label_do_not_count():
    assert Model("chunk", unlabelled="_").fit(sentences("B-X I-X _ _")).settings.preset == "phrases"
    assert Model("chunk", unlabelled="_").fit(sentences("B-X O _ _")).settings.preset == "entities"


def test_the_chosen_preset_is_the_one_that_can_be_asked_for_and_lies_under_the_users_settings():
    chosen, asked = (Model("chunk", **BRIEF, **own).fit(TRAIN, DEV) for own in ({}, {"preset": "entities"}))
    assert chosen.settings == asked.settings
    assert (chosen.settings.span_bonus, chosen.settings.learner.epochs) == ("auto", 2)
    assert "word.tags[0]" in map(str, chosen.templates["tokens"])


def test_the_preset_can_be_refused_and_is_chosen_anew_for_each_fit():
    refused = Model("chunk", **BRIEF, preset="phrases").fit(TRAIN)
    assert refused.task.span_bonus == 0
    assert "word.tags[0]" not in map(str, refused.templates["tokens"])
    model = Model("chunk", **BRIEF).fit(TRAIN)
    assert model.fit(sentences("B-NP I-NP O O")).settings.preset == "phrases"
    with pytest.raises(EslError, match=r"preset: .*'phrases' or 'entities'"):
        Model("chunk", preset="names")


def test_every_built_in_template_is_used_when_there_is_a_pos_column():
    model = Model("chunk", preset="entities", features="manual").fit(parse_corpus(WITH_POS))
    used = {frozenset(template.features) for template in model.templates["tokens"]}
    assert {frozenset(template.features) for template in built_in_templates("entities")} <= used


@pytest.mark.parametrize("method", ["viterbi", "greedy", "filter_rank"])
def test_each_method_takes_the_preset_and_tags_a_sentence_alike_in_any_company(method, tmp_path):
    Model("chunk", **BRIEF, method=method, preset="entities").fit(TRAIN).save(tmp_path / "m")
    model, words = Model.load(tmp_path / "m"), DEV.sentences("1")[:20]
    assert model.score(DEV) > 70
    assert model.tag(words) == [model.tag([sentence])[0] for sentence in words]


@pytest.mark.parametrize("preset", ["phrases", "entities"])
def test_a_template_file_brings_its_preset(preset):
    model = Model("chunk", preset=preset, features="manual", learner={"epochs": 2}).fit(TRAIN, DEV)
    again = Model("chunk", features={"templates": model.template_file().split("\n")}).fit(TRAIN, DEV)
    assert again.settings.preset == preset
    assert again.confidences(DEV).tolist() == model.confidences(DEV).tolist()


def test_train_chooses_the_preset_for_words_alone_and_else_names_it(esl, tmp_path):
    for text, preset, said in (
        (probe_text("entities", range(2)), "entities", "look like entities"),
        (WITH_POS, "phrases", "--set preset=entities"),
    ):
        (tmp_path / "a.txt").write_text(text)
        done = esl("train", "chunk", tmp_path / "a.txt", "-o", tmp_path / "m", "--no-track")
        assert said in done.err
        assert Model.load(tmp_path / "m").settings.preset == preset


def test_init_writes_the_preset_and_a_spec_without_one_keeps_its_meaning(esl, tmp_path):
    (tmp_path / "a.txt").write_text(WITH_POS)
    assert esl("init", tmp_path / "a.txt", "-o", tmp_path / "a.yaml").status == 0
    assert {system.settings["preset"] for system in load_spec(tmp_path / "a.yaml").systems} == {"entities"}

    (tmp_path / "b.txt").write_text(probe_text("entities", range(2)))
    (tmp_path / "presetless.yaml").write_text("task: chunk\ncorpus: {train: b.txt}\nsystems: {basic: {}}\n")
    (tmp_path / "old.yaml").write_text((tmp_path / "presetless.yaml").read_text() + "preset: phrases\n")
    silent, explicit = (esl("run", tmp_path / name, "--json") for name in ("presetless.yaml", "old.yaml"))
    assert "preset=entities" in silent.err
    assert "preset=entities" not in explicit.err
    assert silent.json[0]["score"] == explicit.json[0]["score"]
