"""The errors that users can mend, which the command line prints without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class EslError(ValueError):
    """Bad input, with a message that names the cause.

    Examples
    --------
    >>> try:
    ...     Model("chunk", learner={"epoch": 5})
    ... except EslError as error:
    ...     print(error)
    learner.epoch: unknown key. Did you mean 'epochs'?
    """


class EslWarning(UserWarning):
    """Input that was repaired or left out, which the command line prints as a note."""


class SettingsError(EslError):
    """A bad setting. `key` is its dotted path, so that a spec can say which file holds it."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to `name`, or all of them when none is near."""
    choices = list(valid)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.5)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
