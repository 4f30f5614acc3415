"""Telling the comments above a sentence in plain columns from words such as `#` and `#tag`."""

import re
from functools import cached_property

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.fields import AT_BLANKS, AT_TAB_RUNS, Lines
from esl_lab.corpus.formats.token_lines import choose_cut

_SAMPLE_TOKENS = 1000
_KEY_AND_VALUE = re.compile(r"#+ *[^\W\d][\w.:-]*( id)? ?=")
_USUAL_KEY = re.compile(r"#+ ?(new)?(id|sent|sent_id|sentence|doc|doc_id|document|par|text|source)\b[ :]")


class _Tokens:
    """What the lines that cannot be comments look like."""

    def __init__(self, lines: Lines, tokens: Ints) -> None:
        self._lines, self._tokens = lines, tokens
        sample = tokens[:: len(tokens) // _SAMPLE_TOKENS + 1]
        self._cut, widths = choose_cut(lines, sample, AT_TAB_RUNS)
        self.width = int(np.bincount(widths).argmax())
        self.have_tabs = "\t" in lines[tokens[0]]
        (first,) = lines.columns(sample, AT_BLANKS, 1)
        self._usual_answers = self._answers_on(sample)
        self.are_numbered = self.width > 1 and len(first.values) > 1 and all(map(str.isdecimal, first.values))

    def _answers_on(self, tokens: Ints) -> set[str]:
        return set(self._lines.columns(tokens, self._cut, self.width)[-1].values)

    @cached_property
    def _all_answers(self) -> set[str]:
        return self._answers_on(self._tokens)

    def is_answer(self, field: str) -> bool:
        """Whether some token has this in its last column."""
        return field in self._usual_answers or field in self._all_answers

    def is_comment(self, line: str) -> bool | None:
        """Whether a line that starts with `#` is a comment. `None` means that it could be a token too."""
        if self.are_numbered or (_KEY_AND_VALUE.match(line) and " = " in line):
            return True
        fields = re.split("[ \t]+" if self._cut == AT_BLANKS else " *\t[ \t]*", line)
        fits = len(fields) == self.width
        has_key = bool(_KEY_AND_VALUE.match(line) or _USUAL_KEY.match(line))
        if self.width == 1:
            return not fits or has_key
        if fits and (fields[1] == "#" or (fields[0] != "#" and not has_key)):
            return False
        if abs(len(fields) - self.width) <= 1 and self.is_answer(fields[-1]):
            # With a column too many or too few, it may be a token with a slip.
            return False if fits else None
        if has_key:
            return True
        if fits:
            return True if self.have_tabs and "\t" not in line else None
        return True if len(line.split()) > 1 else None


def find_comments(lines: Lines, is_row: Flags, has_comments: bool) -> tuple[Flags, list[int]]:
    """Which rows are comments, and the lines that are taken for tokens though they might be comments.

    `has_comments` says that an earlier part of the file had some.
    """
    is_hashed, is_comment = lines.starting_with("#"), np.zeros(len(lines), bool)
    hashed, tokens = np.flatnonzero(is_hashed), np.flatnonzero(is_row & ~is_hashed)
    if len(hashed) == 0 or len(tokens) == 0:
        return is_comment, []
    # A comment stands above its sentence, so no token comes before its run of `#` lines.
    run_starts = np.maximum.accumulate(np.where(np.diff(hashed, prepend=-2) > 1, hashed, 0))
    leading = hashed[(run_starts == 0) | ~is_row[run_starts - 1]].tolist()
    usual = _Tokens(lines, tokens)
    verdicts = [usual.is_comment(lines[line]) for line in leading]
    is_comment[leading] = [verdict is True for verdict in verdicts]
    unsure = [line for line, verdict in zip(leading, verdicts, strict=True) if verdict is None]

    texts = {lines[line] for line in unsure}
    n_sentences = np.count_nonzero(np.diff(tokens, prepend=-2) > 1)
    are_numbered = all(re.search(r"\d", text) for text in texts)
    if 2 * len(texts) >= n_sentences and len(texts) >= (2 if are_numbered else 3):
        # Words would not open most sentences, each time with another answer.
        is_comment[unsure] = True
    elif has_comments or is_comment.any():
        is_comment[[line for line in unsure if not lines[line].split()[0].strip("#")]] = True
    return is_comment, [line for line in unsure if not is_comment[line]]
