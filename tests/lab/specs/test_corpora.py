import json
from pathlib import Path

import pytest

from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import render_corpus
from esl_lab.errors import EslError
from esl_lab.lab import analysis
from esl_lab.lab.results import read_result
from esl_lab.lab.specs import load_spec, load_specs

TINY = "experiments/tiny.yaml"
CORPORA = """\
tuned: true
corpus:
  - {name: news, train: ../train.txt, test: ../test.txt}
  - name: web
    train: ../web.txt
    test: ../test.txt
    with: {learner: {epochs: 1}, systems: {tool: {predictions: ../test.txt}}}"""


@pytest.fixture
def spec(project, edit):
    Path("web.txt").write_text(render_corpus(synthetic_chunks(40, 7)))
    edit(TINY, "corpus: {train: ../train.txt, test: ../test.txt}", CORPORA)
    edit(TINY, "seeds: [0, 1]", "seeds: [0]")
    edit(TINY, "  basic: {without: [pos]}\n", "")
    return TINY


def test_each_corpus_has_its_own_settings_runs_and_result(spec, esl):
    runs = esl("run", spec, "--json").json
    assert [(run["corpus"], run["system"]) for run in runs] == [
        ("news", "efg"),
        ("web", "efg"),
        ("web", "tool"),
    ]
    news, web = (read_result(f"results/tiny.{name}.json") for name in ("news", "web"))
    assert (news.spec_file, news.corpus, web.spec_file, web.corpus) == (TINY, "news", TINY, "web")
    assert [len(result.systems[0].runs[0].history) for result in (news, web)] == [2, 1]
    assert analysis.run_table("reported.web")["score"].tolist() == [runs[1]["score"]]
    assert {"news", "web"} <= set(analysis.results_table()["corpus"])
    assert esl("reproduce", spec).out.count("identical") == 3
    assert [run["system"] for run in esl("run", spec, "--json", "--system", "tool").json] == ["tool"]


def test_a_change_to_one_corpus_dates_that_one_alone(spec, esl, edit):
    esl("run", spec)
    esl("inputs", "hashes", "--specs", "tiny")
    edit("web.txt", "the ", "thy ")
    assert esl("status").out == "tiny.web is out of date for efg: there is a change in its training data.\n"
    assert "tiny: there is a change in the data" in esl("inputs", "hashes", "--specs", "tiny").out
    assert esl("run", spec, "--corpus", "web").status == 0
    assert "No result" in esl("status").out
    edit(spec, "name: news", "name: wire")
    assert "tiny.news is out of date for efg: the spec's list of corpora has changed" in esl("status").out


def test_each_corpus_is_tuned_apart(spec, esl):
    studies = esl("tune", spec, "--trials", 1, "--json").json
    assert [study["corpus"] for study in studies] == ["news", "web"]
    news, web = load_specs(spec)
    assert news.declared[0].options.study.corpus != web.declared[0].options.study.corpus
    assert esl("tune", spec, "--trials", 2, "--corpus", "web").status == 0
    esl("run", spec)
    assert [read_result(f"results/tiny.{name}.json").systems[0].trials for name in ("news", "web")] == [1, 2]

    alone = load_spec("experiments/tiny.web.tuned.yaml")
    assert (alone.stem, alone.corpus) == ("tiny.web.tuned", web.corpus)
    assert alone.declared[0].settings == load_spec(spec, corpus="web").declared[0].settings
    assert "-o needs --corpus" in esl("tune", spec, "-o", "best.yaml").err


def test_a_fault_on_one_corpus_spares_the_others(spec, esl, edit):
    edit(spec, "corpus:\n", "corpus:\n  - wnut17\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ESL_DATA_MIRROR", raising=False)
        done = esl("run", spec, "--json")
        assert done.status == 1
        assert "1 of 3 corpora failed, as is said above: wnut17" in done.err
        assert len(json.loads(done.out)) == 3
        assert esl("run", spec, "--skip-missing").status == 0
    assert [len(read_result(path).measured) for path in sorted(Path("results").glob("*"))] == [1, 2, 0]


def test_a_later_corpus_picks_from_the_list_or_replaces_it(spec):
    def corpora(text, *overrides):
        Path("child.yaml").write_text(f"extends: {spec}\n{text}")
        return [
            (found.stem, found.corpus_name, len(found.rows)) for found in load_specs("child.yaml", overrides)
        ]

    assert corpora("") == [("child.news", "news", 1), ("child.web", "web", 2)]
    assert corpora("corpus: web") == corpora("", "corpus=web") == [("child.web", "web", 2)]
    assert corpora("corpus: sample") == corpora("", "corpus=sample") == [("child", "sample", 1)]
    assert corpora("", "corpus.train=web.txt") == [("child", "web.txt", 1)]
    assert corpora("corpus: [sample, floresta]") == [
        ("child.sample", "sample", 1),
        ("child.floresta", "floresta", 1),
    ]
    assert {found.corpus.encoding for found in load_specs(spec, ["corpus.encoding=latin-1"])} == {"latin-1"}


def test_what_needs_one_corpus_asks_for_it(spec, esl):
    with pytest.raises(EslError, match=r"lists the corpora news, web\. Use load_specs, or name one"):
        load_spec(spec)
    assert "as in --corpus news" in esl("export", spec, "-o", "model.esl").err
    assert "Add --corpus NAME" in esl("run", spec, "--set", "corpus.path=data").err
    assert "Did you mean 'news'" in esl("run", spec, "--corpus", "new").err
    assert "has one corpus" in esl("run", "sample", "--corpus", "news").err


@pytest.mark.parametrize(
    ("corpora", "message"),
    [
        ([], "the list is empty"),
        (["sample", "Sample"], "Sample is listed twice"),
        (["train.txt", "dev.txt"], "item 1 needs a name"),
        (["sample", {"train": "train.txt"}], "item 2 needs a name"),
        ([{"name": "../up", "train": "train.txt"}], "item 1 needs a name"),
        (["sample", "conll200"], "unknown corpus 'conll200'"),
        ([{"name": "sample", "with": {"task": "pos"}}], "cannot change task"),
        ([{"name": "sample", "with": "x"}], "must map keys"),
        ([{"name": "sample", "with": {"lerner": {}}}], "lerner: unknown key"),
        ([{"name": "sample", "columns": ["word"]}], "corpus.columns: unknown key"),
    ],
)
def test_a_faulty_list_is_refused(write_spec, corpora, message):
    with pytest.raises(EslError, match=message):
        load_specs(write_spec(corpus=corpora))
