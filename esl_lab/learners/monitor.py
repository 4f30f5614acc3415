"""What training tells whoever watches it."""

from dataclasses import dataclass, field

MAIN_STAGE = "main"


@dataclass(frozen=True)
class Epoch:
    stage: str
    """`MAIN_STAGE`, or a helper model such as "pruner". A final fit's stages start with "refit/"."""
    number: int
    """Counted from 1."""
    mistakes: int
    seconds: float
    """Spent learning, without development scoring."""
    active_features: int
    dev_score: float | None
    extra: dict[str, float] = field(default_factory=dict)
    """Curves particular to the task or learner."""


class Monitor:
    """Ignores everything. A subclass may raise from any method to stop training."""

    def tokens_encoded(self, done: int, total: int) -> None:
        """An encoder has got this far through the tokens that its cache lacked."""

    def stage_started(self, stage: str, epochs: int, n_examples: int) -> None:
        """`epochs` is the most that the stage will run."""

    def examples_done(self, count: int) -> None:
        """Another block of examples was visited."""

    def epoch_finished(self, epoch: Epoch) -> None:
        """Development scoring, if any, is done too."""
