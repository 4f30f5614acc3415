"""The probe of where tokens' vectors come from. It needs no PyTorch, so it runs no encoder."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from esl_lab.corpus.table import Column
from esl_lab.pretrained.encoder import ENCODING_VERSION
from esl_lab.pretrained.pieces import plain_words, windows_over
from esl_lab.pretrained.settings import VectorSettings
from esl_lab.pretrained.word_vectors import WordVectors

_VECTORS = "the 0.1 2\nThe 3 4\nthe 5 6\n( 7 8\ncat 9 10\nNew York 11 12\ndog 13 14\n"
_TRAINING_WORDS = ["The", "THE", "Cat", "-LRB-", "New York"]
_NEW_WORDS = ["dog", "``", "1\\/2", "-RCB-"]


def pretrained_outcome() -> Any:
    words = Column.from_strings(_TRAINING_WORDS + _NEW_WORDS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        path.write_text(_VECTORS, encoding="utf-8")
        settings = VectorSettings(file=str(path), max_words=4)
        vectors = WordVectors.open(settings, Column.from_strings(_TRAINING_WORDS))
    rows, table = vectors.vectors_of(words, np.array([0, len(words.codes)]))
    return {
        "vectors": [table[row].tolist() if row >= 0 else None for row in rows],
        "encoder's words": plain_words(words).strings(),
        "windows": [(window.start, window.kept.start) for window in windows_over(0, 1500, 510)],
        # This stands for all that only running an encoder would show.
        "version": ENCODING_VERSION,
    }
