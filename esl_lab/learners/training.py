"""The epoch loop that every online learner shares: shuffling, averaging and early stopping."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.errors import EslError
from esl_lab.features.memory import memory_limit
from esl_lab.features.pruning import pruned
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.learners.stage import Generators, Stage

T = TypeVar("T")


class FitCache:
    """What fits in one process share: encoded corpora and templates, keyed by the exact examples."""

    def __init__(self, max_entries: int = 24) -> None:
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._max_entries = max_entries

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        value = self._entries.pop(key) if key in self._entries else compute()
        self._entries[key] = value
        while len(self._entries) > self._max_entries:
            self._entries.popitem(last=False)
        return value


@dataclass
class Training:
    """One fit of one model, which may have several stages."""

    seed: int = 0
    monitor: Monitor = field(default_factory=Monitor)
    cache: FitCache | None = None
    cache_scope: Hashable = None
    """The training examples and every setting but the seed, the learner's and the generator's."""
    fixed_epochs: Mapping[str, int] = field(default_factory=dict)
    stage_prefix: str = ""
    history: list[Epoch] = field(default_factory=list)
    best_epochs: dict[str, int] = field(default_factory=dict)

    def reuse(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, or what it gave an earlier fit with the same scope and key. Do not modify it."""
        return compute() if self.cache is None else self.cache.get((self.cache_scope, key), compute)

    def fit(self, stage: Stage) -> Generators:
        """The stage's generators, trained by the learner that its settings name, and pruned if they ask."""
        n_earlier = {name: generator.scorer.n_active for name, generator in stage.generators.items()}
        trained = dict(stage.settings.learner().fit(stage, self))
        # Pruning takes memory for a while, so the smaller families make room for the largest.
        for name in sorted(trained, key=lambda name: trained[name].scorer.n_active):
            trained[name] = pruned(trained[name], stage.settings.pruning, n_earlier[name])
        return trained

    def run(
        self,
        stage: Stage,
        learn: Callable[[Ints, int], int],
        after_epoch: Callable[[int], None] | None = None,
    ) -> Generators:
        """Frozen copies of the generators from the best epoch, or from the last without development data.

        `learn(examples, earlier_steps)` updates the generators and returns its number of mistakes.
        `after_epoch(steps)` is called before the weights are averaged.
        """
        settings, generators, score_dev = stage.settings, stage.generators, stage.score_dev
        random, n_examples = np.random.default_rng(self.seed), len(stage.examples)
        n_epochs = self.fixed_epochs.get(stage.name, settings.epochs)
        self.monitor.stage_started(self.stage_prefix + stage.name, n_epochs, n_examples)
        best: Generators = {}
        best_score = -np.inf
        for number in range(1, n_epochs + 1):
            began = perf_counter()
            order = stage.examples[random.permutation(n_examples)] if settings.shuffle else stage.examples
            mistakes = 0
            if stage.before_epoch:
                stage.before_epoch()
            with _dropping(generators, settings.dropout, (self.seed, number)):
                for start, end in timed_blocks(n_examples):
                    mistakes += int(learn(order[start:end], (number - 1) * n_examples + start))
                    self.monitor.examples_done(end - start)
            if after_epoch:
                after_epoch(number * n_examples)
            seconds = perf_counter() - began
            _stop_before_memory_runs_out(generators)
            n_active = sum(generator.scorer.n_active for generator in generators.values())

            score = None
            extra: dict[str, float] = {}
            is_last = number == n_epochs
            if score_dev or is_last:
                steps = number * n_examples if settings.average else None
                frozen = {name: generator.averaged(steps, is_last) for name, generator in generators.items()}
                if score_dev:
                    score, extra = score_dev(frozen)
                # A tie goes to the later epoch: a small development set is soon perfect.
                if score is None or score >= best_score:
                    best, best_score, self.best_epochs[stage.name] = frozen, score or 0.0, number
                del frozen
            self.history.append(
                Epoch(self.stage_prefix + stage.name, number, mistakes, seconds, n_active, score, extra)
            )
            self.monitor.epoch_finished(self.history[-1])
            if score_dev and settings.patience and number - self.best_epochs[stage.name] >= settings.patience:
                break
        return best


@contextmanager
def _dropping(generators: Generators, rate: float, seed: tuple[int, int]) -> Iterator[None]:
    random = np.random.default_rng(seed)
    with ExitStack() as stack:
        for generator in generators.values():
            # A lone feature, such as the previous tag, has no other to stand in for it.
            if rate and len(generator.family.features) > 1:
                stack.enter_context(generator.scorer.conjunctions.dropping(rate, int(random.integers(2**32))))
            if generator.dense is not None:
                stack.enter_context(generator.dense.dropping(random))
        yield


def _stop_before_memory_runs_out(generators: Generators) -> None:
    """Averaging is about to copy the weights, and the next epoch will add more."""
    used = sum(generator.scorer.n_bytes for generator in generators.values())
    if 2 * used > memory_limit():
        raise EslError(
            f"the weights have grown to {used / 1e9:.1f} GB, over half of this machine's memory. "
            "Use fewer or shorter templates, a smaller margin, or features.min_count."
        )
