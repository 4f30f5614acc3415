"""Layouts that are not read. Each is refused by name, because it could pass for plain columns."""

import re
from collections import Counter
from collections.abc import Sequence

from esl_lab.corpus.formats.base import first_rows
from esl_lab.corpus.spelling import is_span_tag
from esl_lab.errors import EslError

_SAMPLE_ROWS = 50
_TO_COLUMNS = "Write one token on each line, with the word first and a blank line after each sentence."
_TO_SPANS = 'Write JSON Lines, with a "text" and its "spans" on each line.'
_BY_OPENING = {
    r"#FORMAT=WebAnno|#Text=.*\n1-1\t": "WebAnno TSV. Export the project as CoNLL 2002 or CoNLL-U.",
    r"T\d+\t\S+ \d+ \d+[\t;]": f"brat's standoff annotation, with character spans. {_TO_SPANS}",
    r"<\?xml |<!DOCTYPE ": f"XML or HTML. {_TO_COLUMNS}",
    r"\(\s*(ROOT|TOP|S)?\s*\([A-Z]+[\w-]* ?\(": f"bracketed phrase-structure trees. {_TO_COLUMNS}",
    r'\[\s*(\{\s*"|\[\s*["\[])': (
        'one JSON array. Save it as JSON Lines, with a sentence\'s "tokens" and "tags" on each line; '
        "for an array of such records: jq -c '.[]' FILE"
    ),
    r"\{'\w+': ": "Python dictionaries. Write each with json.dumps, to get JSON Lines.",
}
_FEATURE = re.compile(r"[^=\s]+=\S+|\d+:[-\d.]+|__[BE]OS__")
_TAG = re.compile(r"[^\W\d_][\w$+*-]*|[^\w\s]+")


def refuse_unread_layouts(sample: str, name: str) -> None:
    """Raise an error that names the layout of a file that starts with `sample`, if it is one of these."""
    opening = sample.lstrip()
    rows = [row for row in first_rows(sample, _SAMPLE_ROWS) if row.strip()]
    found = [layout for pattern, layout in _BY_OPENING.items() if re.match(pattern, opening)]
    if rows and not found:
        tests = (_tags_joined_to_words, _tags_under_sentences, _tags_beside_sentences, _label_before_features)
        found = [layout for test in tests if (layout := test(rows))]
    if found:
        raise EslError(f"{name} has a layout that is not read: {found[0]}")


def _tags_joined_to_words(rows: Sequence[str]) -> str | None:
    tokens = " ".join(rows).split()
    widths = {len(row.split()) for row in rows}
    if any("\t" in row for row in rows) or len(set(tokens)) < 3:
        return None
    # With one token on each line, vertical bars make a table.
    for mark in "/_\\" if widths == {1} else "/_\\|":
        parts = [token.rpartition(mark) for token in tokens]
        tags = [tag for word, _, tag in parts if word and _TAG.fullmatch(tag)]
        # Short lines of one width may be plain columns, whose words and tags hold the mark.
        is_telling = len(widths) > 1 or max(widths) > 2 or all(tag == tag.upper() for tag in tags)
        if len(tags) >= 0.9 * len(tokens) and is_telling:
            layout = "word|POS|tag" if tokens[0].count("|") > 1 else f"word{mark}TAG"
            command = _conversion(mark, has_sentence_lines=widths != {1})
            return f"{layout} text, such as {tokens[0][:40]!r}. Convert it to columns: {command}"
    return None


def _conversion(mark: str, has_sentence_lines: bool) -> str:
    """A command that cuts each token at its last mark, or at every vertical bar."""
    if mark == "|":
        cut = r'gsub(/\|/, "\t", $i)'
    else:
        pattern = mark if mark == "_" else "\\" + mark
        cut = rf'match($i, /.*{pattern}/); $i = substr($i, 1, RLENGTH - 1) "\t" substr($i, RLENGTH + 1)'
    breaks = 'NF {print ""}' if has_sentence_lines else "!NF"
    return f"awk '{{for (i = 1; i <= NF; i++) {{{cut}; print $i}}}} {breaks}' FILE"


def _tags_beside_sentences(rows: Sequence[str]) -> str | None:
    """A tab parts each sentence from as many tags, or span tags fill the second half of its line."""
    lengths = []
    for row in rows:
        *others, last = re.split(r"\t+| \|\|\| ", row)
        n_tags = len(re.split(r"[ ,]+", last))
        if n_tags > 1 and any(len(cell.split()) == n_tags for cell in others):
            lengths.append(n_tags)
    has_parted_tags = 2 * len(lengths) > len(rows) and max(lengths) > 2
    split = [row.split() for row in rows]
    halves = [row[(len(row) + 1) // 2 :] for row in split if len(row) > 3]
    has_final_tags = sum(all(map(is_span_tag, half)) for half in halves) > 0.8 * len(rows)
    if has_parted_tags or (has_final_tags and _is_ragged(split)):
        return f"a sentence and its tags on one line. {_TO_COLUMNS}"
    return None


def _tags_under_sentences(rows: Sequence[str]) -> str | None:
    split = [row.split() for row in rows]
    pairs = zip(split[::2], split[1::2], strict=False)
    if _is_ragged(split) and all(
        len(words) == len(tags) and all(map(is_span_tag, tags)) for words, tags in pairs
    ):
        return f"a sentence on one line, and its tags on the next. {_TO_COLUMNS}"
    return None


def _is_ragged(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the rows' widths differ too often to be those of plain columns with a slip."""
    return max(Counter(map(len, rows)).values()) < 0.8 * len(rows)


def _label_before_features(rows: Sequence[str]) -> str | None:
    split = [row.split() for row in rows]
    if not all(len(row) > 1 and _FEATURE.fullmatch(row[1]) for row in split):
        return None
    labels = [row[0] for row in split]
    has_word_feature = all(re.match(r"(w|word|token|form)\b", row[1]) for row in split)
    # A word and its morphology look much the same, but have fewer such fields, and more first values.
    has_many_features = all(len(row) > 2 and _FEATURE.fullmatch(row[-1]) for row in split)
    has_few_labels = 2 * len(set(labels)) <= len(labels)
    if all(map(is_span_tag, labels)) or has_word_feature or (has_many_features and has_few_labels):
        return (
            "a feature file with the label first, as CRFsuite and SVMlight take. ESL Lab makes its own "
            "features: give it the word first and the label last, with any other inputs between them."
        )
    return None
