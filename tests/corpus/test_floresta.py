from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.floresta import derive_corpus

TREES = """#Floresta
#1 CP1-1 Ela já tinha visto o «belo» rio de Lisboa, que corre.
(STA+fcl (SUBJ+pron-pers Ela)
  (ADVL+adv já)
  (P+vp (AUX+v-fin tinha)
        (MV+v-pcp visto))
  (ACC+np (>N+art o)
          («)
          (>N+adj belo)
          (»)
          (H+n rio)
          (N<[+1]+pp (H+prp de)
                 (P<+prop Lisboa))
          (,)
          (N<PRED+fcl
            (SUBJ+pron-indp que)
            (P+v-fin corre)))
  (.))

#2 CP1-2 Sem árvore
#3 CP1-3 Nome
(UTT+prop Nome
#4 CP1-4 -- Vem
(--
  (STA+fcl (CJT+fcl (P+v-fin Vem)))))
"""


def test_the_rule():
    corpus, identifiers = derive_corpus(TREES, "trees")
    assert identifiers == ["CP1-1", "CP1-3", "CP1-4"]
    words, _, chunks, clauses = ([" ".join(s) for s in corpus.sentences(name)] for name in corpus.columns)
    assert words == ["Ela já tinha visto o « belo » rio de Lisboa , que corre .", "Nome", "-- Vem"]
    assert chunks == ["B-NP O B-VP I-VP B-NP I-NP I-NP I-NP I-NP B-PP B-NP O B-NP B-VP O", "B-NP", "O B-VP"]
    assert clauses == ["(S* * * * * * * * * * * * (S* *S) *S)", "*", "* (S*S)"]


def test_the_whole_treebank_is_split(mirror):
    mirror("floresta")
    splits = load_corpus("floresta")
    parts = (splits.train, splits.dev, splits.test)
    assert [len(part) for part in parts] == [6632, 1390, 1346]
    assert sum(part.n_tokens for part in parts) == 212_778
