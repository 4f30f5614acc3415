"""Loading a transformer, and running it over sentences."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from esl_lab.arrays import Floats, Ints, offsets_of, owners_of
from esl_lab.errors import EslError
from esl_lab.pretrained.checkpoints import download, first_line, is_folder, whole_folder
from esl_lab.pretrained.hardware import best_device, is_fast_at_bfloat16
from esl_lab.pretrained.pieces import Pieces, Window, windows_over

_LONGEST_WINDOW = 512
# On a CPU, a larger batch no longer fits in the processor's cache.
_CPU_BATCH_PIECES = 768
_GPU_BATCH_PIECES = 8192
_LARGEST_FLOAT16 = float(np.finfo(np.float16).max)

# PyTorch spreads one batch over all the cores, so threads take turns.
_ONE_AT_A_TIME = threading.Lock()


class Network:
    """A tokeniser, and a transformer's layers up to the last one that is used."""

    def __init__(self, folder: Path, n_layers: int, precision: str) -> None:
        with _quiet_transformers():
            model = _load_model(folder, n_layers, precision)
            self._tokeniser = _load_tokeniser(folder)
        if not is_fast_at_bfloat16():
            # The weights keep their rounding, and the vectors differ by no more than bfloat16's own error.
            model = model.float()
        self._model = model.to(best_device()).eval()
        self._batch_pieces = _CPU_BATCH_PIECES if best_device().type == "cpu" else _GPU_BATCH_PIECES

        # One word shows which marks, such as [CLS] and [SEP], go around a sentence.
        marked = self._tokeniser(["a"], is_split_into_words=True, return_special_tokens_mask=True)
        ids, own = np.array(marked["input_ids"]), np.flatnonzero(np.equal(marked["special_tokens_mask"], 0))
        self._opening, self._closing = ids[: own[0]], ids[own[-1] + 1 :]
        # RoBERTa's family counts positions from 2.
        n_positions = getattr(model.config, "max_position_embeddings", 0) - 2
        limits = (_LONGEST_WINDOW, self._tokeniser.model_max_length, n_positions)
        self.window = min(limit for limit in limits if limit > 0) - len(self._opening) - len(self._closing)

    def pieces_of(self, words: list[str]) -> Pieces:
        with _ONE_AT_A_TIME:
            return Pieces.of(words, self._tokeniser)

    def encode(self, pieces: Pieces, codes: Ints, offsets: Ints, layers: range) -> Floats:
        """For each token, the mean over its pieces and over the layers, in float16."""
        ids, counts = pieces.ids_of(codes), pieces.counts(codes)
        first_pieces = offsets_of(counts)
        tokens = torch.from_numpy(owners_of(first_pieces))
        with _ONE_AT_A_TIME, torch.inference_mode():
            sums = torch.zeros(len(codes), self._model.config.hidden_size)
            for batch in self._batches(first_pieces[offsets]):
                for window, states in zip(batch, self._run(ids, batch, layers), strict=True):
                    start, stop = window.kept.start, window.kept.stop
                    sums.index_add_(0, tokens[start:stop], states[start - window.start : stop - window.start])
            means = sums / torch.from_numpy(counts)[:, None]
            return means.clamp(-_LARGEST_FLOAT16, _LARGEST_FLOAT16).half().numpy()

    def _batches(self, bounds: Ints) -> Iterator[list[Window]]:
        """Windows of one length, as padding would cost time and make a vector depend on its batch."""
        by_length = defaultdict(list)
        for start, end in pairwise(bounds.tolist()):
            for window in windows_over(start, end, self.window):
                by_length[window.end - window.start].append(window)
        for length, windows in by_length.items():
            size = -(-self._batch_pieces // length)
            for first in range(0, len(windows), size):
                yield windows[first : first + size]

    def _run(self, ids: Ints, batch: list[Window], layers: range) -> torch.Tensor:
        """Each piece's mean over the layers, as [window, piece, width], without the opening marks."""
        rows = [np.concatenate([self._opening, ids[w.start : w.end], self._closing]) for w in batch]
        input_ids = torch.from_numpy(np.stack(rows)).to(best_device())
        states = self._model(input_ids=input_ids, output_hidden_states=True).hidden_states
        total = torch.zeros_like(states[0], dtype=torch.float32)
        for layer in layers:
            total += states[layer]
        return total.div_(len(layers))[:, len(self._opening) :].cpu()


def load_network(name: str, revision: str, n_layers: int, precision: str) -> Network:
    """The network of an exact revision, which is loaded once in a process, and fetched if need be."""
    with _ONE_AT_A_TIME:
        return _load_network(name, revision, n_layers, precision)


@lru_cache(maxsize=4)
def _load_network(name: str, revision: str, n_layers: int, precision: str) -> Network:
    folder = whole_folder(name, revision)
    try:
        return _network_in(folder, name, n_layers, precision)
    except EslError:
        if is_folder(name, revision):
            raise
    # Another program may have fetched the weights without the tokeniser.
    download(name, revision)
    return _network_in(folder, name, n_layers, precision)


def _network_in(folder: Path, name: str, n_layers: int, precision: str) -> Network:
    try:
        return Network(folder, n_layers, precision)
    except MemoryError:
        raise
    except Exception as error:
        # Each architecture and each kind of damaged file has an error of its own.
        raise EslError(f"{name} cannot be used as an encoder: {first_line(error)}") from error


def _load_tokeniser(folder: Path) -> Any:
    tokeniser = AutoTokenizer.from_pretrained(
        os.fspath(folder),
        trust_remote_code=False,
        add_prefix_space=True,
        # A word such as [SEP] stays text.
        split_special_tokens=True,
    )
    # Without its files, transformers makes a tokeniser that knows no word.
    if len(tokeniser) <= len(tokeniser.all_special_ids) + 1:
        raise EslError("its tokeniser's files are missing")
    return tokeniser


def _load_model(folder: Path, n_layers: int, precision: str) -> Any:
    config = AutoConfig.from_pretrained(os.fspath(folder), trust_remote_code=False)
    if config.is_encoder_decoder:
        raise EslError("it has a decoder too. Choose an encoder alone, such as BERT or RoBERTa")
    config.num_hidden_layers = n_layers
    config.use_cache = False
    model, report = AutoModel.from_pretrained(
        os.fspath(folder),
        config=config,
        dtype=getattr(torch, precision),
        trust_remote_code=False,
        weights_only=True,
        # It is the fastest on sentences, and overrides any kernel from the Hub that a configuration names.
        attn_implementation="eager",
        # By default, transformers may fetch compiled layers from the Hub, which is remote code too.
        use_kernels=False,
        output_loading_info=True,
    )
    # Missing weights would be drawn at random. The pooler's output is never read.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise EslError(f"its weights lack {missing[0]}")
    return model


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would list the weights of every layer that is left out."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
