"""Sentences as a plain task sees them, and the checks on all that it returns for them."""

import reprlib
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import Corpus, normalised
from esl_lab.errors import EslError


class Token(dict[str, str]):
    """One token's string in each input column."""

    def __missing__(self, name: str) -> str:
        raise EslError(f"a token has no {name!r}, but only {', '.join(self)}. Add it to `inputs`")


Sentence = list[Token]


@dataclass(frozen=True, eq=False)
class Example:
    """One sentence. Its methods call a task's, and turn any fault into an error that names the place."""

    tokens: Sentence
    place: str

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if not self.tokens:
            # An empty sentence has no candidates, parts or answers.
            return []
        try:
            returned = method(self.tokens, *arguments)
            return list(returned) if isinstance(returned, Iterator) else returned
        except EslError as error:
            raise self.fault(method, f"failed: {error}") from error
        except Exception as error:
            raise self.fault(method, f"raised {type(error).__name__}{_line_of(error)}: {error}") from error

    def fault(self, method: Callable[..., Any], problem: str) -> EslError:
        return EslError(f"{self.place}: {getattr(method, '__qualname__', method)} {problem}")

    def candidates(self, method: Callable[..., Any]) -> Mapping[Hashable, Mapping[str, Any]]:
        returned = self.call(method)
        found = dict(enumerate(returned)) if isinstance(returned, list | tuple) else returned
        if not isinstance(found, Mapping):
            wanted = "a dictionary from each part to its basic features, or a list of those features"
            raise self.fault(method, f"returned {reprlib.repr(returned)}, and must return {wanted}")
        if not all(issubclass(own, Mapping) for own in set(map(type, found.values()))):
            odd = next(features for features in found.values() if not isinstance(features, Mapping))
            raise self.fault(method, f"described a part by {reprlib.repr(odd)}, which is no dictionary")
        return found

    def parts(self, method: Callable[..., Any], *arguments: Any) -> list[Hashable]:
        """The distinct parts that `gold` or `decode` returns."""
        returned = self.call(method, *arguments)
        try:
            if isinstance(returned, str):
                raise TypeError
            parts = list(returned)
            distinct = dict.fromkeys(parts)
        except TypeError:
            wanted = "a list of parts, each a number, a string or a tuple"
            raise self.fault(method, f"returned {reprlib.repr(returned)}, and must return {wanted}") from None
        # True and False would pass for the parts 1 and 0.
        if any(isinstance(part, bool | np.bool_) for part in distinct):
            raise self.fault(method, "returned True or False, and must return the chosen parts themselves")
        return list(distinct)

    def numbers(
        self,
        method: Callable[..., Any],
        parts: Iterable[Hashable],
        known: Mapping[Hashable, int],
        advice: str,
    ) -> Ints:
        """The numbers of these parts among the `known` candidates, in ascending order."""
        try:
            return np.array(sorted(known[part] for part in parts), np.int64)
        except KeyError as error:
            problem = f"returned the part {error.args[0]!r}, which is not among the candidates"
            raise self.fault(method, f"{problem} {reprlib.repr(list(known))}.{advice}") from None

    def decoded(self, method: Callable[..., Any], known: Mapping[Hashable, int], scores: Floats) -> Ints:
        """The numbers of the parts that `decode` chooses. Without candidates it is not asked."""
        if not known:
            return np.zeros(0, np.int64)
        chosen = self.parts(method, dict(zip(known, scores.tolist(), strict=True)))
        return self.numbers(method, chosen, known, "")

    def answers(self, method: Callable[..., Any], parts: list[Hashable]) -> list[str]:
        """What `write` puts in the target column."""
        returned = self.call(method, parts)
        if not isinstance(returned, list | tuple | np.ndarray) or len(returned) != len(self.tokens):
            wanted = f"a list with an answer for each of the {len(self.tokens)} tokens"
            raise self.fault(method, f"returned {reprlib.repr(returned)}, and must return {wanted}")
        for answer in returned:
            if not isinstance(answer, str | Integral) or str(answer).split() != [str(answer)]:
                wanted = "a whole number, or a string without spaces such as '_'"
                raise self.fault(method, f"gave the answer {reprlib.repr(answer)}, which must be {wanted}")
        return list(map(str, returned))


def examples_of(corpus: Corpus, columns: Sequence[str]) -> list[Example]:
    tokens = [
        Token(zip(columns, row, strict=True))
        for row in zip(*(_strings(corpus, name) for name in columns), strict=True)
    ]
    bounds = enumerate(pairwise(corpus.offsets.tolist()))
    return [Example(tokens[start:end], place_of(corpus, number)) for number, (start, end) in bounds]


def answers_of(corpus: Corpus, target: str) -> list[list[str]]:
    strings = _strings(corpus, target)
    return [strings[start:end] for start, end in pairwise(corpus.offsets.tolist())]


def _strings(corpus: Corpus, name: str) -> list[str]:
    return corpus[name].with_values(normalised(corpus[name].values)).strings()


def place_of(corpus: Corpus, sentence: int) -> str:
    start, end = corpus.offsets[sentence : sentence + 2]
    return corpus.locate(start) if end > start else f"{corpus.name}, an empty sentence"


def _line_of(error: Exception) -> str:
    """Where the error left the task's own file, as commands show no traceback."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" in {own[-1].filename}, line {own[-1].lineno}" if own else ""
