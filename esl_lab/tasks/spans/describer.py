"""The rows of words and spans, in compiled code.

Beside its windows, a row reads *streams*: the sentence with some words skipped and with the spans that the
search has built collapsed to one symbol each. A *probe* turns a stretch of a stream into one value.
"""

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import inlined, kernel, signed, unsigned
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.spans import END, START, TYPE
from esl_lab.features.rows import Rows
from esl_lab.tasks.windows import fill_windows

# A stream's symbols: these, then a word's code, then each type of span with each code that refines it.
NOTHING, ELLIPSIS, UNSEEN_SYMBOL, FIRST_CODE = range(4)
# The columns of a table of streams: the column of `codes` to read; the code that is skipped; the first
# symbol for spans, and how many each type has; whether a span is refined by its last word, not its first;
# the number of symbols, and how many of them one value can hold.
WORD_COLUMN, SKIPPED, FIRST_SPAN, PER_TYPE, BY_LAST, BASE, CAPACITY = range(7)
# The columns of a table of probes, which is sorted by the first two.
STREAM, SCOPE, OPERATION, ARGUMENT = range(4)
BEFORE, AFTER, INSIDE = range(3)
ITEM, EDGE, PATTERN, COUNT, LENGTH, NGRAMS = range(6)

MAX_COUNT = 3
LENGTH_BINS = np.array([0, 1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 31])
MAX_NGRAMS = 24
_WORDS_TO_THE_LEFT = 12


@inlined
def _packed(value: int, symbols: Ints, low: int, high: int, base: int) -> int:
    for index in range(low, high):
        value = value * base + symbols[unsigned(index)]
    return value


@inlined
def _probe(
    symbols: Ints, low: int, high: int, operation: int, argument: int, base: int, capacity: int
) -> int:
    if operation == ITEM:
        at = low + argument if argument >= 0 else high + argument
        return symbols[unsigned(at)] if low <= at < high else NOTHING
    if operation == COUNT:
        count = 0
        for index in range(low, high):
            count += symbols[unsigned(index)] == argument
        return min(count, MAX_COUNT)
    if operation == LENGTH:
        size = 0
        while size + 1 < len(LENGTH_BINS) and LENGTH_BINS[size + 1] <= high - low:
            size += 1
        return size
    if operation == EDGE:
        kept = min(abs(argument), capacity, high - low)
        low = low if argument > 0 else high - kept
        return _packed(0, symbols, low, low + kept, base)
    value = 0
    if high - low > capacity:
        value = _packed(0, symbols, low, low + capacity // 2, base) * base + ELLIPSIS
        low = high - (capacity - 1) // 2
    return _packed(value, symbols, low, high, base)


@kernel
def _gather(codes: Ints, stream: Ints, low: int, high: int, built: Ints, symbols: Ints) -> int:
    """Write the symbols of the words `low:high`, and return their number."""
    column, skipped = stream[WORD_COLUMN], stream[SKIPPED]
    count, word = 0, low
    for span in range(len(built) + 1):
        is_span = span < len(built)
        if is_span and not (stream[PER_TYPE] and low < built[span, END] <= high):
            continue
        stop = built[span, START] if is_span else high
        while word < stop:
            code = codes[unsigned(word), column]
            symbols[unsigned(count)] = FIRST_CODE + code
            count += code != skipped
            word += 1
        if is_span:
            word = built[span, END]
            code = codes[word - 1 if stream[BY_LAST] else stop, column]
            symbols[count] = stream[FIRST_SPAN] + built[span, TYPE] * stream[PER_TYPE] + 1 + code
            count += 1
    return count


@kernel
def _write_ngrams(symbols: Ints, count: int, size: int, base: int, members: Ints) -> int:
    """Write a set's size and then its first distinct n-grams, and return the room that they take."""
    n_distinct = 0
    for first in range(count - size + 1):
        ngram, is_new = np.int32(_packed(0, symbols, first, first + size, base)), True
        for earlier in range(n_distinct):
            is_new &= members[1 + earlier] != ngram
        members[1 + n_distinct] = ngram
        n_distinct += is_new
        if n_distinct == MAX_NGRAMS:
            break
    members[0] = n_distinct
    return n_distinct + 1


class SpanDescriber(Struct):
    """A word's row is its window, then probes of the gap before it (for a start) or after it (for an end).

    A span's row is some features of its first word as a start and of its last as an end, then its own probes.
    """

    codes: Ints
    offsets: Ints
    window: Ints
    streams: Ints
    gap_probes: Ints
    from_start: Ints
    from_end: Ints
    span_probes: Ints
    # The sentence in hand.
    words: Ints
    start_values: Ints
    end_values: Ints
    span_values: Ints
    members: Ints
    n_members: int
    symbols: Ints

    @kernel
    def word_rows(self, sentence: int) -> tuple[Rows, Rows]:
        window, streams, probes = self.window, self.streams, self.gap_probes
        self.words = words = self.codes[self.offsets[sentence] : self.offsets[sentence + 1]]
        self.symbols = symbols = np.empty(len(words) + 1, np.int64)
        shape = (len(words), len(window) + len(probes))
        self.start_values = starts = np.empty(shape, np.int32)
        self.end_values = ends = np.empty(shape, np.int32) if len(probes) else starts
        fill_windows(self.codes, self.offsets[sentence], self.offsets[sentence + 1], window, starts)
        for word in range(len(words) if len(probes) else 0):
            for feature in range(len(window)):
                ends[word, feature] = starts[word, feature]
        nothing_built = np.empty((0, 4), np.int64)
        count = 0
        for probe in range(len(probes)):
            stream, feature = streams[probes[probe, STREAM]], unsigned(len(window) + probe)
            if probe == 0 or probes[probe, STREAM] != probes[probe - 1, STREAM]:
                count = _gather(words, stream, signed(0), len(words), nothing_built, symbols)
            column, skipped, base, capacity = (
                stream[WORD_COLUMN],
                stream[SKIPPED],
                stream[BASE],
                stream[CAPACITY],
            )
            scope, operation, argument = (
                probes[probe, SCOPE],
                probes[probe, OPERATION],
                probes[probe, ARGUMENT],
            )
            n_before, value = -1, 0
            for gap in range(len(words) + 1):
                if gap == 0 or words[unsigned(gap - 1), column] != skipped:
                    n_before += 1
                    low, high = (0, n_before) if scope == BEFORE else (n_before, count)
                    value = _probe(symbols, low, high, operation, argument, base, capacity)
                if gap < len(words):
                    starts[gap, feature] = value
                if gap > 0:
                    ends[unsigned(gap - 1), feature] = value
        return Rows(starts, self.members), Rows(ends, self.members)

    @kernel
    def reserve_rows(self, n_candidates: int) -> None:
        width = len(self.from_start) + len(self.from_end) + len(self.span_probes)
        self.span_values = np.empty((n_candidates, width), np.int32)
        self.n_members = 0

    @kernel
    def span_row(self, candidate: int, start: int, end: int, built: Ints) -> Rows:
        words, streams, probes, symbols = self.words, self.streams, self.span_probes, self.symbols
        values, starts, ends = self.span_values, self.start_values, self.end_values
        feature = 0
        for source in self.from_start:
            values[candidate, feature] = starts[start, source]
            feature += 1
        for source in self.from_end:
            values[candidate, feature] = ends[end - 1, source]
            feature += 1
        count = 0
        for probe in range(len(probes)):
            stream, scope = probes[probe, STREAM], probes[probe, SCOPE]
            if probe == 0 or stream != probes[probe - 1, STREAM] or scope != probes[probe - 1, SCOPE]:
                low, high = (start, end) if scope == INSIDE else (max(start - _WORDS_TO_THE_LEFT, 0), start)
                count = _gather(words, streams[stream], low, high, built, symbols)
            operation, argument = probes[probe, OPERATION], probes[probe, ARGUMENT]
            base, capacity = streams[stream, BASE], streams[stream, CAPACITY]
            if operation == NGRAMS:
                values[candidate, feature + probe] = at = self.n_members
                self.members = grown(self.members, at + MAX_NGRAMS + 1)
                self.n_members += _write_ngrams(
                    symbols, count, min(argument, capacity), base, self.members[at:]
                )
            else:
                values[candidate, feature + probe] = _probe(
                    symbols, 0, count, operation, argument, base, capacity
                )
        return Rows(values[candidate : candidate + 1], self.members)

    @kernel
    def span_rows(self) -> Rows:
        return Rows(self.span_values, self.members)
