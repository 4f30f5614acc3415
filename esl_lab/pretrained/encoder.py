"""A frozen transformer, which gives each token a vector that depends on its sentence."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Self

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import Column
from esl_lab.pretrained.settings import EncoderSettings
from esl_lab.pretrained.source import Progress


@cache
def _load(name: str, revision: str, depth: int) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    network = AutoModel.from_pretrained(name, num_hidden_layers=depth, use_safetensors=True, **options)
    return AutoTokenizer.from_pretrained(name, add_prefix_space=True, **options), network


@dataclass(frozen=True)
class Encoder:
    name: str
    revision: str
    first_layer: int
    last_layer: int
    width: int
    is_contextual = True

    @classmethod
    def open(cls, settings: EncoderSettings) -> Self:
        from huggingface_hub import resolve_revision
        from transformers import AutoConfig

        revision = resolve_revision(settings.name, revision=settings.revision).resolved
        config = AutoConfig.from_pretrained(settings.name, revision=revision, trust_remote_code=False)
        depth = config.num_hidden_layers
        first, last = (settings.layers or f"{depth // 3 + 1}..{-(-2 * depth // 3)}").split("..")
        return cls(settings.name, revision, int(first), int(last), config.hidden_size)

    def vectors_of(
        self, words: Column, offsets: Ints, progress: Progress | None = None
    ) -> tuple[Ints, Floats]:
        import torch

        tokeniser, network = _load(self.name, self.revision, self.last_layer)
        strings = words.strings()
        table = np.zeros((len(strings), self.width), np.float16)
        for start, end in pairwise(offsets.tolist()):
            pieces = tokeniser(strings[start:end], is_split_into_words=True, return_tensors="pt")
            with torch.inference_mode():
                layers = network(**pieces, output_hidden_states=True).hidden_states[self.first_layer :]
            shares = np.array(pieces.word_ids()) == np.arange(end - start)[:, None]
            shares = shares / np.maximum(shares.sum(1, keepdims=True), 1)
            table[start:end] = shares @ torch.cat(layers).mean(0).numpy()
            if progress:
                progress(end, len(strings))
        return np.arange(len(strings), dtype=np.int32), table

    def to_state(self) -> dict[str, Any]:
        return {"kind": "encoder", **asdict(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**{key: value for key, value in state.items() if key != "kind"})
