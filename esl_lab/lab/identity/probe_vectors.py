"""Made-up word vectors, with which the probes train a dense block."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from esl_lab.corpus.table import Corpus

_WIDTH = 12


@contextmanager
def vector_file(corpus: Corpus) -> Iterator[str]:
    """A file with a vector for each of the corpus's strings, which depends on that string alone."""
    strings = sorted({value for column in corpus.columns.values() for value in column.values})
    lines = [
        " ".join([string, *map(str, hashlib.sha256(string.encode()).digest()[:_WIDTH])])
        for string in strings
        if string.isalpha()
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        path.write_text("\n".join(lines), encoding="utf-8")
        yield str(path)
