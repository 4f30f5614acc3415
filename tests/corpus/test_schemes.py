from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab.corpus.schemes import (
    SCHEMES,
    all_tags,
    legal_pairs,
    read_spans,
    recognise_scheme,
    tag_for_tag,
    tags_of_same_type,
    write_spans,
)
from esl_lab.corpus.table import Column

SPELLINGS = {
    "iob2": "B-X I-X I-X B-X O B-Y B-X",
    "iob1": "I-X I-X I-X B-X O I-Y I-X",
    "bioes": "B-X I-X E-X S-X O S-Y S-X",
    "bilou": "B-X I-X L-X U-X O U-Y U-X",
    "bmes": "B-X M-X E-X S-X O S-Y S-X",
    "ioe2": "I-X I-X E-X E-X O E-Y E-X",
    "ioe1": "I-X I-X E-X I-X O I-Y I-X",
}


def listed(spans):
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.strings(), strict=True))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_scheme_is_read_recognised_and_written(scheme):
    tags, offsets = Column.from_strings(SPELLINGS[scheme].split()), np.array([0, 7])
    spans = read_spans(tags, offsets)
    assert listed(spans) == [(0, 3, "X"), (3, 4, "X"), (5, 6, "Y"), (6, 7, "X")]
    assert recognise_scheme(tags, offsets) == scheme
    assert write_spans(spans, offsets, scheme).strings() == tags.strings()


@given(
    st.lists(st.sampled_from(["O", "B-X", "I-X", "I-A-B", "E-X", "B", "I"]), min_size=2),
    st.sampled_from(list(SCHEMES)),
)
def test_round_trip(tags, scheme):
    offsets = np.array([0, len(tags) // 2, len(tags)])
    spans = read_spans(Column.from_strings(tags), offsets)
    assert not any(start < offsets[1] < end for start, end, _ in listed(spans))
    assert listed(read_spans(write_spans(spans, offsets, scheme), offsets)) == listed(spans)


@pytest.mark.parametrize("scheme", ["iob2", "ioe2", "bioes"])
def test_the_legal_sequences_are_those_that_the_scheme_writes(scheme):
    tags, offsets = all_tags(["X", "Y"], scheme), np.array([0, 3])
    allowed = legal_pairs(tags, scheme)
    for codes in product(range(len(tags)), repeat=3):
        column = Column(np.array(codes, np.int32), tags)
        is_written = write_spans(read_spans(column, offsets), offsets, scheme).strings() == column.strings()
        assert all(allowed[pair] for pair in pairwise([-1, *codes, -1])) == is_written


@pytest.mark.parametrize(("scheme", "other"), list(product(SCHEMES, repeat=2)))
def test_schemes_are_converted_tag_for_tag_only_where_that_is_right(scheme, other):
    converted = tag_for_tag(SPELLINGS[scheme].split(), scheme, other)
    if scheme == "bioes":
        assert (converted is None) == (other in ("iob1", "ioe1"))
    assert converted is None or converted.strings() == SPELLINGS[other].split()


@pytest.mark.parametrize(
    ("scheme", "tag", "expected"),
    [
        ("bioes", "B-Y", {"B-Y": 0, "I-Y": 1, "S-Y": 1, "E-Y": 2}),
        ("bioes", "I-X", {"I-X": 0, "B-X": 1, "E-X": 1, "S-X": 2}),
        ("iob2", "B-Y", {"B-Y": 0, "I-Y": 1}),
        ("ioe2", "I-X", {"I-X": 0, "E-X": 1}),
        ("bioes", "O", {"O": 0}),
    ],
)
def test_tags_of_one_type_differ_in_their_boundaries(scheme, tag, expected):
    tags = all_tags(["X", "Y"], scheme)
    kin, differences = (table[tags.index(tag)] for table in tags_of_same_type(tags, scheme))
    assert [(tags[k], d) for k, d in zip(kin, differences, strict=True) if d < np.inf] == [
        (other, expected[other]) for other in tags if other in expected
    ]
