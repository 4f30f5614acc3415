from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import EslError
from esl_lab.lab.specs import load_spec
from esl_lab.lab.specs.layers import builtin_specs
from esl_lab.lab.specs.sections import SpecKeys, SystemKeys
from esl_lab.lab.specs.yaml_text import dump_yaml
from esl_lab.lab.studies.space import space_of
from esl_lab.model import resolve_settings

SPEC = """\
task: chunk
corpus: sample
seeds: [0, 1]
basic_features: {word: -2..2, pos: 0}
learner: {epochs: 7}
systems:
  efg:
    features: {max_length: 2}
    learner: {margin: 1e-3}
  kernel: {seeds: [5], learner: {epochs: 2}, variant: no}
  manual:
  rich: {extends: efg, system: efg, variant: rich, basic_features: {word.lower: 0}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text=SPEC, *overrides, name="a.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return load_spec(tmp_path / name, overrides)

    return load


def resolved(spec):
    return {system.key: resolve_settings(spec.task, system.settings) for system in spec.systems}


def test_systems_lay_their_settings_over_the_shared_ones(load):
    spec = load()
    found = resolved(spec)
    assert [system.label for system in spec.systems] == ["efg", "kernel (no)", "manual", "efg (rich)"]
    assert [system.options.seeds for system in spec.systems] == [[0, 1], [5], [0, 1], [0, 1]]
    assert [s.features.kind for s in found.values()] == ["efg", "kernel", "manual", "efg"]
    assert [s.learner.epochs for s in found.values()] == [7, 2, 7, 7]
    assert found["rich"].learner.margin == found["efg"].learner.margin == 0.001
    assert found["rich"].basic_features == {"word.lower": [0]}


def test_a_spec_without_systems_has_one_named_after_its_generator(load):
    assert [s.label for s in load("{task: chunk, corpus: sample}").systems] == ["efg"]
    assert (
        resolved(load("{task: chunk, corpus: sample, features: kernel}"))["kernel"].features.kind == "kernel"
    )


def test_set_overrides_every_system_that_has_the_key(load):
    overrides = ["learner.epochs=3", "seeds=8,9", "features.damping=0.25", "systems.manual.learner.margin=9"]
    spec = load(SPEC, *overrides, "basic_features.word.shape=-1..0", "without=*[2]")
    found = resolved(spec)
    assert {s.learner.epochs for s in found.values()} == {3}
    assert all(system.options.seeds == [8, 9] for system in spec.systems)
    assert [getattr(s.features, "damping", None) for s in found.values()] == [0.25, None, 0.25, 0.25]
    assert [s.learner.margin == 9 for s in found.values()] == [False, False, True, False]
    assert found["rich"].basic_features == {"word.lower": [0], "word.shape": [-1, 0]}
    assert found["efg"].without == ["*[2]"]


def test_set_passes_over_a_system_whose_method_lacks_the_key(load):
    found = resolved(load(SPEC + "  spans: {method: filter_rank}\n", "learner.filter_margin=3"))
    assert [getattr(s.learner, "filter_margin", None) for s in found.values()] == [None] * 4 + [3]


def test_only_picks_systems_by_key_or_name(load):
    assert [s.key for s in load().only(["efg"]).systems] == ["efg", "rich"]
    assert [s.key for s in load().only(["rich", "kernel"]).systems] == ["kernel", "rich"]
    with pytest.raises(EslError, match="Did you mean 'kernel'"):
        load().only(["kernal"])


def test_extends_merges_and_each_file_keeps_its_own_paths(load, tmp_path):
    load(
        SPEC.replace("manual:", "manual: {features: {templates: t.txt}}") + "name: base\n", name="base/a.yaml"
    )
    spec = load(
        "extends: base/a.yaml\ncorpus: {train: x.txt}\nsystems: {efg: {learner: {margin: 4}}}", name="b.yaml"
    )
    found = resolved(spec)
    assert found["manual"].features.templates == str(tmp_path / "base" / "t.txt")
    assert (found["efg"].learner.margin, found["efg"].features.max_length) == (4, 2)
    assert found["rich"].learner.margin == 0.001
    assert (spec.name, spec.corpus_name, spec.entry) == ("b", "x.txt", None)
    assert spec.corpus.train == [str(tmp_path / "x.txt")]


def test_set_changes_the_corpus(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load(SPEC, "corpus.path=here").corpus.path == str(tmp_path / "here")
    assert load(SPEC, "corpus.train=x.txt").corpus_name == "x.txt"
    own = SPEC.replace("corpus: sample", "corpus: {train: x.txt}")
    assert load(own, "corpus=conll2000").entry.name == "conll2000"
    assert load(own, "corpus.test=y.txt").corpus.train == [str(tmp_path / "x.txt")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("margin:", "margn:", "line 9: systems.efg.learner.margn: unknown key. Did you mean 'margin'?"),
        ("{epochs: 7}", "{epoch: 7}", "line 5: learner.epoch: unknown key. Did you mean 'epochs'?"),
        (
            "{epochs: 2}",
            "{epochs: many}",
            "line 10: systems.kernel.learner.epochs: Input should be a valid integer",
        ),
        ("systems:", "system_s:", "line 6: system_s: unknown key. Did you mean 'systems'?"),
        ("task:", "tasks:", "line 1: tasks: unknown key. Did you mean 'task'?"),
        ("task: chunk", "task: chunks", "line 1: task: unknown task 'chunks'. Did you mean 'chunk'?"),
        ("sample", "sampel", "line 2: corpus: unknown corpus 'sampel'. Did you mean 'sample'?"),
        ("sample", "{trian: x}", "line 2: corpus.trian: unknown key. Did you mean 'train'?"),
        ("{seeds: [5]", "{sedes: [5]", "line 10: systems.kernel.sedes: unknown key. Did you mean 'seeds'?"),
        ("[0, 1]", "[1, 1]", "line 3: seeds: a seed is listed twice"),
        ("extends: efg", "extends: rich", "line 12: systems.rich.extends: no other system"),
        (", variant: rich", "", "two systems are called 'efg'"),
        ("  manual:", "  efg:", "line 11: found duplicate key"),
        ("  manual:", "\tmanual:", "Indent with spaces"),
        (
            "  manual:",
            "  manual: {grid: {learner.margin: [1, -1]}}",
            "line 11: systems.manual.grid.learner.margin:",
        ),
        ("seeds: [0, 1]", "extends: a.yaml", "line 3: extends: "),
        ("seeds: [0, 1]", "extends: sample.yaml", "neither a file nor a built-in spec"),
        ("seeds: [0, 1]", "version: 2", "line 3: version: "),
        (SPEC, "", "is not a spec"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_key(load, tmp_path, old, new, message):
    with pytest.raises(EslError) as error:
        load(SPEC.replace(old, new))
    assert str(error.value).startswith(str(tmp_path / "a.yaml"))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("learner.epoch=3", "--set: learner.epoch: unknown key. Did you mean 'epochs'?"),
        ("features.tress=3", "--set: features.tress: unknown key. Did you mean 'trees'?"),
        ("systems.efgg.seeds=1", "--set: systems.efgg: no such system. Did you mean 'efg'?"),
        (
            "systems.efg.learner.margn=1",
            "--set: systems.efg.learner.margn: unknown key. Did you mean 'margin'?",
        ),
        ("systems.efg.sedes=1", "--set: systems.efg.sedes: unknown key. Did you mean 'seeds'?"),
        ("lerner.epochs=3", "--set: lerner: unknown key. Did you mean 'learner'?"),
        ("learner.epochs", "--set takes KEY=VALUE, such as learner.epochs=5, not 'learner.epochs'"),
    ],
)
def test_an_error_in_set_says_so(load, option, message):
    with pytest.raises(EslError) as error:
        load(SPEC, option)
    assert str(error.value) == message


def test_a_spec_saved_on_windows_or_copied_from_a_page_reads_the_same(load):
    assert resolved(load(SPEC.replace(" ", "\xa0"))) == resolved(load())
    assert resolved(load("\ufeff" + SPEC.replace("\n", " \r\n"))) == resolved(load())


def test_a_small_file_cannot_grow_without_bound(load):
    lines = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12)]
    for text in ("a0: &a0 [x]\n" + "\n".join(lines), "a: &a [*a]", "[" * 5000):
        with pytest.raises(EslError, match="nested too deeply"):
            load(text)


def test_grids_and_ablations_are_spelt_out_and_never_see_test_data(load):
    text = "{task: chunk, corpus: sample, grid: {features.degree: [1, 2]}, "
    text += "systems: {kernel: {ablate: [pos]}, efg: {}}}"
    spec = load(text)
    assert [(system.label, system.options.dev_only) for system in spec.systems] == [
        ("kernel (degree=1)", True),
        ("kernel (degree=1, without=pos)", True),
        ("kernel (degree=2)", True),
        ("kernel (degree=2, without=pos)", True),
        ("efg", False),
    ]
    assert spec.systems[3].settings == {"features": {"kind": "kernel", "degree": 2}, "without": ["pos"]}
    assert [system.variant for system in load(text, "features.degree=3").systems] == ["", "without=pos", ""]


@pytest.mark.parametrize("name", builtin_specs())
def test_every_built_in_spec_is_valid(name):
    spec = load_spec(name)
    assert spec.systems
    assert all(space_of(system, spec.path.parent) for system in spec.declared)


OTHER_KEYS = (
    "extends features kind learner margin efg learner.margin features.kind space train templates method"
)
WORDS = st.sampled_from(
    [*SpecKeys.model_fields, *SystemKeys.model_fields, *OTHER_KEYS.split(), "", ".", "~x"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | WORDS | st.just("a\0"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(
    st.dictionaries(WORDS, VALUES, max_size=1),
    st.dictionaries(WORDS, VALUES, max_size=1),
    st.lists(st.tuples(st.lists(WORDS, min_size=1, max_size=3), VALUES), max_size=1),
)
def test_any_values_give_a_spec_or_a_clear_error(tmp_path_factory, top, own, overrides):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_text(dump_yaml({"task": "chunk", "corpus": "sample", "systems": {"efg": own}} | top))
    with suppress(EslError):
        spec = load_spec(
            path,
            [
                f"{'.'.join(key)}={dump_yaml([value])[1:].strip().removesuffix(']')}"
                for key, value in overrides
            ],
        )
        assert all(space_of(system, spec.path.parent) for system in spec.declared)


@settings(max_examples=200)
@given(st.integers(0, len(SPEC)), st.integers(0, 4), st.text(":{}[]&*!|>?-#%@'\"\n\t <,a1\0", max_size=4))
def test_any_slip_of_the_keys_gives_a_spec_or_a_clear_error(tmp_path_factory, at, cut, typed):
    path = tmp_path_factory.getbasetemp() / "slipped.yaml"
    path.write_text(SPEC[:at] + typed + SPEC[at + cut :])
    try:
        assert load_spec(path).systems
    except EslError as error:
        assert str(error).startswith(str(path))


def test_a_spec_keeps_its_name_once_it_is_tuned(tmp_path):
    (tmp_path / "own.yaml").write_text("name: paper\ntask: chunk\ncorpus: sample\ntuned: true\n")
    (tmp_path / "own.tuned.yaml").write_text("extends: own.yaml\nsystems: {efg: {learner: {margin: 3}}}\n")
    spec = load_spec(tmp_path / "own.yaml")
    assert (spec.name, spec.declared[0].settings["learner"]["margin"]) == ("paper", 3)
