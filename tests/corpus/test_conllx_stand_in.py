import numpy as np
import pytest

from esl_lab import read_corpus
from esl_lab.corpus.catalogue import find_entry, load_corpus
from esl_lab.corpus.floresta.conllx import conllx_text
from esl_lab.corpus.floresta.trees import read_sentences
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.corpus.trees import read_heads
from esl_lab.errors import EslWarning


def converted(tree, text="", documents=None):
    return parse_corpus(conllx_text(read_sentences(f"#1 CP1-1 {text}\n{tree}"), documents or {}))


@pytest.mark.parametrize(
    ("tree", "heads", "relations"),
    [
        (
            "(STA+fcl (SUBJ+np (>N+art O) (H+n gato)) (P+v-fin dorme) (ADVL/N<[+1]+adv aqui) (.))",
            "2 3 0 3 3",
            ">N SUBJ STA ADVL PUNC",
        ),
        (
            "(STA+fcl (SUBJ+prop Rui) (ADVL+adv já) (P+vp (AUX+v-fin tem) (PRT-AUX<+prp de) "
            "(AUX+v-inf ser) (MV+v-pcp visto)) (ADVL+adv hoje) (.))",
            "3 6 0 3 3 5 6 3",
            "SUBJ ADVL STA PRT-AUX< AUX MV ADVL PUNC",
        ),
        (
            "(UTT+cu (CJT+n pão) (,) (CJT+n sal) (CO+conj-c e) (CJT+n mel))",
            "0 1 1 1 1",
            "UTT PUNC CJT CO CJT",
        ),
        (
            "(STA+fcl (SUBJ+prop Rui) (?+cu (CJT+? (P+v-fin come)) (CO+conj-c e) (CJT+v-fin bebe)))",
            "2 0 2 2",
            "SUBJ STA CO CJT",
        ),
        (
            "(STA+fcl (SUBJ+np- (H+n Gente)) (P+v-fin veio) (-SUBJ+np (N<+adj nova)))",
            "2 0 1",
            "SUBJ STA N<",
        ),
        ("(--\n(UTT+n Fim) (UTT+n Adeus) (.+np ))", "2 0 2", "PUNC ? UTT"),
    ],
    ids=["heads", "verb group", "conjuncts", "shared subject", "discontinuous", "damaged"],
)
def test_the_head_rules(tree, heads, relations):
    corpus = converted(tree)
    assert corpus["head"].strings() == heads.split()
    assert corpus["deprel"].strings() == relations.split()


def test_colons_and_parentheses_are_written_as_the_text_has_them():
    corpus = converted("(UTT+np (H+n Nota) (;) ({) (N<+n 10;30) (;) (}))", "Nota: (10:30;)")
    assert corpus["word"].strings() == ["Nota", ":", "(", "10:30", ";", ")"]
    assert corpus["pos"].strings() == ["n", "punc", "punc", "n", "punc", "punc"]


def test_lemmas_and_features_are_aligned_and_name_no_relation():
    words = [
        ("1", "Viu", "ver", "VERB", "<first-cjt>|<mv>|<hyphen>|V|PS|3S|IND|@FS-STA", "_"),
        ("2", "Ana", "Ana", "PROPN", "PROP|F|S|@SUBJ>", "_"),
        ("3", "Reis", "Reis", "PROPN", "PROP|@N<", "_"),
        ("4", "além", "além", "ADV", "ADV|@<ADVL", "_"),
        ("5-6", "das", "_", "_", "_", "_"),
        ("5", "de", "de", "ADP", "<sam->|PRP|@A<", "_"),
        ("6", "as", "o", "DET", "<-sam>|<artd>|ART|F|P|@>N", "_"),
        ("7", "casas", "casa", "NOUN", "_", "Gender=Fem|Number=Plur"),
    ]
    document = "# sent_id = CP1-1\n" + "".join("\t".join([*word, "0", "root", "_", "_\n"]) for word in words)
    tree = (
        "(STA+fcl (P+v-fin Viu-) (SUBJ+prop Ana_Reis) (ADVL+pp (H+prp além_de) (P<+np (>N+art as) "
        "(H+n casas))) (ADVL+adv Hoje) (P+v-fin viu-))"
    )
    corpus = converted(tree, documents={"CP1": document})
    assert corpus["lemma"].strings() == ["ver", "Ana_Reis", "além_de", "o", "casa", "hoje", "ver"]
    verb = "<hyfen>|PS|3S|IND"
    assert corpus["feats"].strings() == [verb, "F|S", "<sam->", "<-sam>|<artd>|F|P", "F|P", "_", verb]


@pytest.fixture(scope="module")
def stand_in(mirror):
    mirror("floresta"), mirror("conllx_portuguese")
    assert find_entry("conllx_portuguese_chunks").whereabouts() == "mirror"
    return load_corpus("conllx_portuguese_chunks")


@pytest.mark.slow
def test_the_stand_in_is_whole_trees_with_the_shared_tasks_test_set(stand_in, tmp_path):
    train = Corpus.concat([stand_in.train, stand_in.dev])
    assert [(len(part), part.n_tokens) for part in (train, stand_in.test)] == [(9080, 206_911), (288, 5867)]
    for part in (train, stand_in.test):
        assert np.count_nonzero(read_heads(part) == 0) == len(part)
        assert not [value for value in part["feats"].values if "@" in value or "cjt" in value]
    is_finite = np.isin(train["xpos"].strings(), "v-fin")
    assert np.isin(train["chunk"].strings(), ["B-VP", "I-VP"])[is_finite].mean() > 0.98

    (tmp_path / "rebuilt_train.conll").write_text("This is not read.")
    with pytest.warns(EslWarning, match="are not read"):
        plain = load_corpus("conllx_portuguese", tmp_path)
    assert plain.status == "stand-in"
    assert plain.train["head"].strings() == stand_in.train["head"].strings()


@pytest.mark.slow
@pytest.mark.parametrize(("part", "least_tokens"), [("train", 24_900), ("test", 935)])
def test_it_agrees_with_the_shared_tasks_short_sentences(stand_in, mirror, part, least_tokens):
    path = mirror("conllx_portuguese") / f"original_short_{part}.conll.gz"
    if not path.exists():
        pytest.skip(f"needs {path.name}")
    original = read_corpus(path)
    ours = stand_in.test if part == "test" else Corpus.concat([stand_in.train, stand_in.dev])
    numbers = {tuple(words): number for number, words in enumerate(ours.sentences("word"))}
    found = [numbers.get(tuple(words)) for words in original.sentences("word")]
    original = original.select([place for place, number in enumerate(found) if number is not None])
    ours = ours.select([number for number in found if number is not None])
    assert ours.n_tokens >= least_tokens
    for column, least in {
        "xpos": 0.999,
        "head": 0.995,
        "deprel": 0.995,
        "lemma": 0.98,
        "feats": 0.95,
    }.items():
        assert ours[column].equals(original[column]).mean() >= least, column
