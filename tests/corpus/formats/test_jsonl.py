import json

import numpy as np
import pytest

from esl_lab import EslError
from esl_lab.corpus.formats import parse_corpus, render_corpus, with_certainty
from esl_lab.corpus.table import Column
from esl_lab.errors import EslWarning


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_lists_of_the_tokens_length_are_columns_with_the_answers_last():
    text = lines(
        {"ner_tags": ["B-X", "O"], "tokens": ["Rui", "left"], "pos_tags": ["N", "V"], "spans": ["a", "b"]},
        {"ner_tags": ["O"], "tokens": ["Go"], "pos_tags": ["V"], "spans": []},
    )
    corpus = parse_corpus(text)
    assert list(corpus.columns) == ["word", "pos", "ner_tags"]
    assert render_corpus(corpus) == text


def test_answers_are_added_to_every_record_and_the_rest_is_kept():
    records = [{"tokens": []}, {"id": 7, "tokens": ["a\nb", "\ud83d"], "head": [0, 1]}, {"tokens": []}]
    records = [{"head": []} | record for record in records]
    corpus = parse_corpus(lines(*records)).with_columns({"tags": Column.from_strings(["O", "B-X"])})
    written = render_corpus(with_certainty(corpus, "confidence", np.array([1.5, np.inf])))
    added = [([], []), (["O", "B-X"], [1.5, None]), ([], [])]
    assert list(map(json.loads, written.encode().splitlines())) == [
        record | {"tags": tags, "confidence": leads}
        for record, (tags, leads) in zip(records, added, strict=True)
    ]


def test_numbered_tags_beside_named_ones_are_not_read():
    with pytest.warns(EslWarning, match="not read: ner_tags"):
        corpus = parse_corpus(lines({"tokens": ["Rui"], "ner_tags": [1], "labels": ["B-X"]}))
    assert list(corpus.columns) == ["word", "labels"]


GOOD = {"tokens": ["a", "b"], "tags": ["O", "O"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines({"tokens": ["Rui"], "ner_tags": [1]}), '"ner_tags" are numbers, and tags need their names'),
        (lines({"text": "Rui left", "labels": ["B-PER", "O"]}), "beside tags or spans, but no tokens"),
        (lines({"word": "Rui", "tag": "O"}), "one token on each line"),
        (lines(GOOD, GOOD | {"tags": ["O"]}), 'line 2: 2 "tokens", but 1 "tags"'),
        (lines(GOOD, {"tokens": ["a"]}), 'line 2: no list of "tags"'),
        (lines(GOOD, GOOD | {"tags": ["O", None]}), 'line 2: "tags" holds null'),
        (lines(GOOD, GOOD)[:-5], "line 2: not a whole JSON record"),
        (lines(GOOD, [1]), "line 2: not a JSON record"),
        (json.dumps(GOOD, indent=2), "line 1: not a whole JSON record"),
        (json.dumps([GOOD, GOOD], indent=2), "one JSON array"),
    ],
)
def test_faults_name_their_line_and_cause(text, message):
    with pytest.raises(EslError, match=message):
        parse_corpus(text)
