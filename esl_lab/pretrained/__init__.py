"""Where tokens' vectors come from: a frozen encoder, or a file of word vectors.

Every task's settings import this package, so its parts are imported only once they are used.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from esl_lab.corpus.table import Column
from esl_lab.pretrained.settings import EncoderSettings, VectorSettings
from esl_lab.pretrained.source import Progress, Source

__all__ = ["Progress", "Source", "open_sources", "sources_from_state"]


def open_sources(
    encoder: EncoderSettings | None, vectors: VectorSettings | None, training_words: Column
) -> list[Source]:
    """The sources that the settings ask for, with the encoder first."""
    sources: list[Source] = []
    if encoder is not None:
        from esl_lab.pretrained.encoder import Encoder

        sources.append(Encoder.open(encoder))
    if vectors is not None:
        from esl_lab.pretrained.word_vectors import WordVectors

        sources.append(WordVectors.open(vectors, training_words))
    return sources


def sources_from_state(states: Sequence[Mapping[str, Any]]) -> list[Source]:
    """The sources whose `to_state` gave these. It needs neither torch nor the network."""
    sources: list[Source] = []
    for state in states:
        if state["kind"] == "encoder":
            from esl_lab.pretrained.encoder import Encoder

            sources.append(Encoder.from_state(state))
        else:
            from esl_lab.pretrained.word_vectors import WordVectors

            sources.append(WordVectors.from_state(state))
    return sources
