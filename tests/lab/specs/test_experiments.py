"""The built-in specs compare what they say that they compare."""

import pytest

from esl_lab.lab.results import unmatched_settings
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import load_spec
from esl_lab.model import resolve_settings


def as_it_will_run(spec_name, key):
    """A system as its result will hold it once its study has run."""
    spec = load_spec(spec_name, tuned=False)
    (system,) = (system for system in spec.declared if system.key == key)
    settings = resolve_settings(spec.task, system.settings).model_dump(mode="json")
    tuned = list(system.search_space) if system.options.tune.trials else []
    return SystemResult(key, runs=[RunRecord(spec.name, spec.task, "", key, settings=settings)], tuned=tuned)


@pytest.mark.parametrize(
    ("spec", "efg", "baseline"),
    [
        ("parsing_pt", "efg_published", "manual_published"),
        ("chunking_en", "efg_published_words", "kernel_published_words"),
        ("chunking_en", "efg_published", "kernel_published"),
        ("chunking_pt", "efg_published", "kernel_published"),
    ],
)
def test_the_published_pairs_differ_in_their_generators_alone_and_are_tuned_alike(spec, efg, baseline):
    ours, theirs = as_it_will_run(spec, efg), as_it_will_run(spec, baseline)
    assert ours.runs[0].settings | {"features": None} == theirs.runs[0].settings | {"features": None}
    assert ours.tuned == theirs.tuned == ["learner.margin"]


@pytest.mark.parametrize(
    ("spec", "efg", "baseline"),
    [
        *(
            (spec, "efg", baseline)
            for spec in ("chunking_en", "chunking_pt", "pos_pt")
            for baseline in ("manual", "kernel")
        ),
        # The parser's kernel is stopped early for its cost, so the report calls that pair not matched.
        ("parsing_pt", "efg", "manual"),
        ("parsing_pt", "efg_higher_order", "manual_higher_order"),
        ("chunking_en", "efg_words", "kernel_words"),
        ("chunking_en_fr", "fr_efg-plain", "fr_kernel"),
        ("clauses_en", "fr_efg-plain", "fr_kernel-averaged"),
    ],
)
def test_our_improved_pairs_are_matched(spec, efg, baseline):
    assert unmatched_settings(as_it_will_run(spec, efg), as_it_will_run(spec, baseline)) == {}


@pytest.mark.parametrize("rival", ["co_vp", "cb_vp"])
def test_the_slides_perceptrons_differ_in_their_feedback_alone(rival):
    ours, theirs = (as_it_will_run("clauses_en", key) for key in ("fr_kernel", rival))
    assert list(unmatched_settings(ours, theirs)) == ["learner.feedback"]
    settings = theirs.runs[0].settings
    assert settings["features"] == ours.runs[0].settings["features"]
    assert [settings["learner"][key] for key in ("margin", "filter_margin", "vote")] == [0, 0, True]


def test_the_published_parser_with_chunks_is_the_published_parser():
    plain, tagged = (as_it_will_run(spec, "efg_published") for spec in ("parsing_pt", "parsing_pt_chunks"))
    assert plain.runs[0].settings["features"] == tagged.runs[0].settings["features"]
    assert {key.partition(".")[0] for key in unmatched_settings(plain, tagged)} == {"inputs", "predicted"}


@pytest.mark.parametrize(("name", "looked_at"), [("coref_litbank", [0, 1]), ("quotes_litbank", [0])])
def test_no_litbank_fold_is_scored_on_books_that_chose_its_settings(mirror, name, looked_at):
    def books(corpus):
        sentences = corpus.sentences("word")
        return {repr(sentences[start : start + 3]) for start in corpus.units[:-1]}

    mirror("litbank")
    # The defaults were chosen there too, so this must hold even without the tuned settings.
    spec, loader = load_spec(name, tuned=False), SplitLoader()
    used = set().union(*(books(loader.splits(spec, fold).dev) for fold in looked_at))
    scored = set().union(*(books(splits.test) for splits in loader.scored_folds(spec, False).values()))
    assert not used & scored
    assert len(used) + len(scored) == 100
