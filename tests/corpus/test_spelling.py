import pytest

from esl_lab import Corpus, EslError, Model, evaluate
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.schemes import checked_tags, read_spans
from esl_lab.corpus.spelling import looks_like_span_tags
from esl_lab.corpus.table import Column
from esl_lab.errors import EslWarning

WORDS = ["Marta", "Quill", "visited", "Port", "Elm", "and", "Tova", "today", "."]
SPELLINGS = [
    "B-PER I-PER O B-LOC I-LOC O B-PER O O",
    "B_PER I_PER O B_LOC I_LOC O B_PER O O",
    "B:PER I:PER O B:LOC I:LOC O B:PER O O",
    "PER-B PER-I O LOC-B LOC-I O PER-B O O",
    "PER_B PER_E O LOC_B LOC_E O PER_S O O",
    "b-per i-per o b-loc i-loc o b-per o o",
    "per-b per-i 0 loc-b loc-i 0 per-b 0 0",
    "B-PER I-PER 0 B-LOC I-LOC 0 B-PER 0 0",
    "PER PER O LOC LOC O PER O O",
    "PER PER 0 LOC LOC 0 PER 0 0",
]


def corpus_of(tags, copies=1):
    return Corpus.from_sentences([list(zip(WORDS, tags.split(), strict=False))] * copies)


@pytest.mark.parametrize("tags", SPELLINGS)
def test_every_spelling_gives_the_same_spans(tags):
    corpus = corpus_of(tags)
    spans = read_spans(checked_tags(corpus, "2"), corpus.offsets)
    assert (spans.starts.tolist(), spans.ends.tolist()) == ([0, 3, 6], [2, 5, 7])
    assert looks_like_span_tags(corpus["2"])
    assert evaluate("chunk", corpus, corpus_of(SPELLINGS[0])).score == 100


@pytest.mark.parametrize("method", ["viterbi", "greedy", "filter_rank"])
@pytest.mark.parametrize("tags", SPELLINGS[3:6] + SPELLINGS[-1:])
def test_a_stored_model_answers_in_its_training_files_spelling(tags, method, tmp_path):
    train = corpus_of(tags, copies=20)
    Model("chunk", method=method, features="basic").fit(train, train).save(tmp_path / "model.esl")
    model = Model.load(tmp_path / "model.esl")
    assert model.tag([WORDS]) == [tags.split()]
    # These two tokens have no `O` to show that their tags are span tags.
    assert model.evaluate(corpus_of(" ".join(tags.split()[:2]))).details["gold"] == 1


@pytest.mark.parametrize("tags", [SPELLINGS[6], SPELLINGS[-1]])
def test_known_tags_confidences_and_n_best_use_the_spelling(tags):
    model = Model("chunk", features="basic").fit(corpus_of(tags, copies=20))
    partial = corpus_of(tags.replace("0 0", "_ _"))
    assert model.predict(partial, known=True).sentences("chunk") == [tags.split()]
    assert model.n_best(corpus_of(tags), 2)[0][0][1] == tags.split()
    leads = model.confidences(corpus_of(tags))
    assert leads[0] == leads[1] and leads[3] == leads[4]


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("DT NN VB DT NN", "token 1: 'DT' is not a span tag.*pos task"),
        ("B-PER I_PER O B-LOC", "token 2: 'I_PER'.*in one way"),
        ("B-PER PER O O O", "token 2: 'PER' is not a span tag"),
        ("1 2 0 0 0", "token 1: '1' is a number, and span tags need their names"),
        *((f"O B-LOC{mark}B-ORG O", "token 2.*one token two tags") for mark in ",|;+/"),
    ],
)
def test_other_tags_are_refused(tags, message):
    with pytest.raises(EslError, match=message):
        checked_tags(corpus_of(tags), "2")


@pytest.mark.parametrize("tags", ["DT NN VB", "O V D N P ^ , A R", "S E M U", "0 1 2 0 0", "v-fin n art"])
def test_parts_of_speech_do_not_look_like_span_tags(tags):
    assert not looks_like_span_tags(Column.from_strings(tags.split()))


def test_a_repaired_span_is_scored_counted_and_located():
    both = parse_corpus("in O O\nPort B-LOC I-LOC\nElm I-LOC I-LOC\n", "f")
    with pytest.warns(EslWarning, match=r"f, line 2: I-LOC is read as B-LOC.*\(1 ill-formed"):
        assert evaluate("chunk", both).score == 100
    assert evaluate("chunk", corpus_of(SPELLINGS[0]), corpus_of(SPELLINGS[4])).notes == []
