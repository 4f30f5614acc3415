"""A frozen transformer, which gives each token a vector that depends on its sentence."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Floats, Ints, members_of, offsets_of
from esl_lab.corpus.table import Column
from esl_lab.errors import EslError
from esl_lab.pretrained.cache import SentenceCache
from esl_lab.pretrained.checkpoints import (
    depth_and_width,
    exact_revision,
    folder_of,
    is_folder,
    require_libraries,
)
from esl_lab.pretrained.pieces import plain_words
from esl_lab.pretrained.progress import current_progress
from esl_lab.pretrained.settings import EncoderSettings
from esl_lab.pretrained.source import Progress

ENCODING_VERSION = 1
"""Raise it whenever the same settings come to give other vectors. It is part of the cache's keys."""

# About a second's work on a CPU. It is claimed, encoded and stored together, and is all that Ctrl-C loses.
_STEP_PIECES = 4096
_SENTENCES_FETCHED_AT_ONCE = 1000


def pinned(settings: EncoderSettings, fetch: bool = True) -> EncoderSettings:
    """The settings with nothing left to the machine or the day: an exact revision, layers and precision.

    Without `fetch`, the network is not used, and an encoder that would need it is an error.
    """
    name = settings.name
    if is_folder(name, settings.revision):
        name = str(Path(name).expanduser().resolve())
    revision = exact_revision(name, settings.revision, fetch)
    layers = settings.layers or _default_layers(depth_and_width(name, folder_of(name, revision, fetch))[0])
    precision = settings.precision
    if precision == "auto":
        require_libraries(name)
        from esl_lab.pretrained.hardware import is_fast_at_bfloat16

        precision = "bfloat16" if is_fast_at_bfloat16() else "float32"
    return EncoderSettings(name=name, revision=revision, layers=layers, precision=precision)


def _default_layers(depth: int) -> str:
    """The middle third, such as 5..8 of 12. The last layers serve the encoder's own training task."""
    return f"{depth // 3 + 1}..{depth - depth // 3}"


@dataclass(frozen=True)
class Encoder:
    settings: EncoderSettings
    """As `pinned` gives them."""
    width: int
    is_contextual = True

    @classmethod
    def open(cls, settings: EncoderSettings) -> Self:
        require_libraries(settings.name)
        settings = pinned(settings)
        depth, width = depth_and_width(settings.name, folder_of(settings.name, str(settings.revision)))
        encoder = cls(settings, width)
        if encoder.layers[-1] > depth:
            raise EslError(
                f"{settings.name} has {depth} layers, so encoder.layers cannot be {settings.layers}"
            )
        return encoder

    @property
    def name(self) -> str:
        return Path(self.settings.name).name if Path(self.settings.name).is_absolute() else self.settings.name

    @property
    def layers(self) -> range:
        first, last = str(self.settings.layers).split("..")
        return range(int(first), int(last) + 1)

    def vectors_of(
        self, words: Column, offsets: Ints, progress: Progress | None = None
    ) -> tuple[Ints, Floats]:
        """Only sentences that the cache lacks are encoded, and one that is repeated is encoded once."""
        sentences = _Sentences(self, plain_words(words), offsets)
        lacking = sentences.fill_from_cache(sentences.distinct)
        if len(lacking):
            sentences.encode(lacking, progress or current_progress())
        return sentences.rows, sentences.table

    def to_state(self) -> dict[str, Any]:
        return {"kind": "encoder", "settings": self.settings.model_dump(), "width": self.width}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(EncoderSettings(**state["settings"]), int(state["width"]))


class _Sentences:
    """The table of vectors for some sentences, as it is filled from the cache and by the network."""

    def __init__(self, encoder: Encoder, words: Column, offsets: Ints) -> None:
        self._encoder, self._words, self._offsets = encoder, words, offsets
        self._cache = SentenceCache()
        self._lengths = np.diff(offsets)
        settings, strings = encoder.settings, words.strings()
        recipe = [ENCODING_VERSION, settings.revision, settings.layers, settings.precision]
        self._keys = [
            hashlib.sha256(json.dumps([recipe, strings[start:end]]).encode()).digest()
            for start, end in pairwise(offsets.tolist())
        ]
        first_with: dict[bytes, int] = {}
        originals = np.array([first_with.setdefault(key, n) for n, key in enumerate(self._keys)], np.int64)
        is_distinct = (originals == np.arange(len(originals))) & (self._lengths > 0)
        self.distinct = np.flatnonzero(is_distinct)
        # A repeated sentence has no rows of its own, and shares those of its first occurrence.
        self._first_rows = offsets_of(np.where(is_distinct, self._lengths, 0))
        self.rows = members_of(self._first_rows, originals).astype(np.int32)
        self.table = np.empty((self._first_rows[-1], encoder.width), np.float16)

    def _vectors(self, sentence: int) -> Floats:
        return self.table[self._first_rows[sentence] : self._first_rows[sentence + 1]]

    def fill_from_cache(self, sentences: Ints) -> Ints:
        """Returns the sentences that the cache lacks."""
        lacking = []
        for first in range(0, len(sentences), _SENTENCES_FETCHED_AT_ONCE):
            some = sentences[first : first + _SENTENCES_FETCHED_AT_ONCE].tolist()
            found = self._cache.fetch([self._keys[sentence] for sentence in some])
            for sentence in some:
                vectors, stored = self._vectors(sentence), found.get(self._keys[sentence], b"")
                if len(stored) == vectors.nbytes:
                    vectors[:] = np.frombuffer(stored, "<f2").reshape(vectors.shape)
                else:
                    lacking.append(sentence)
        return np.array(lacking, np.int64)

    def encode(self, sentences: Ints, progress: Progress) -> None:
        """Processes that want the same sentences share the work, and none waits for another.

        Each passes over what another has claimed. At the end it takes those from the cache, and encodes any
        that are still not there, as when the other process was stopped.
        """
        settings, layers = self._encoder.settings, self._encoder.layers
        require_libraries(settings.name)
        done, total = 0, int(self._lengths[sentences].sum())
        progress(done, total)
        from esl_lab.pretrained.network import load_network

        # A network needs a layer, even if only its embeddings are read.
        network = load_network(settings.name, str(settings.revision), max(layers[-1], 1), settings.precision)
        pieces = network.pieces_of(self._words.values)
        n_pieces = np.diff(offsets_of(pieces.counts(self._words.codes))[self._offsets])

        def encode_and_store(step: Ints) -> None:
            if len(step) == 0:
                return
            codes = self._words.codes[members_of(self._offsets, step)]
            vectors = network.encode(pieces, codes, offsets_of(self._lengths[step]), layers)
            if np.isnan(vectors).any():
                raise EslError(f"the encoder {settings.name} gives NaN, so its weights may be damaged")
            self.table[members_of(self._first_rows, step)] = vectors
            self._cache.store(
                {self._keys[n]: self._vectors(n).astype("<f2").tobytes() for n in step.tolist()}
            )

        passed_over = []
        for step in _steps(sentences, n_pieces):
            keys = [self._keys[sentence] for sentence in step.tolist()]
            taken = self._cache.claim(keys)
            is_taken = np.array([key in taken for key in keys])
            encode_and_store(step[~is_taken])
            passed_over += step[is_taken].tolist()
            done += int(self._lengths[step[~is_taken]].sum())
            progress(done, total)
        for step in _steps(np.array(passed_over, np.int64), n_pieces):
            encode_and_store(self.fill_from_cache(step))
            done += int(self._lengths[step].sum())
            progress(done, total)


def _steps(sentences: Ints, n_pieces: Ints) -> list[Ints]:
    """The sentences in order of length, so that batches are full, cut into about equal amounts of work."""
    if len(sentences) == 0:
        return []
    ordered = sentences[np.argsort(n_pieces[sentences], kind="stable")]
    step_of = offsets_of(n_pieces[ordered])[:-1] // _STEP_PIECES
    return np.split(ordered, np.flatnonzero(np.diff(step_of)) + 1)
