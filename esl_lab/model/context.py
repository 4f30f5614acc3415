"""What a fit takes from the program that runs it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from esl_lab.files import read_text
from esl_lab.learners.monitor import Monitor
from esl_lab.learners.training import FitCache


@dataclass(frozen=True)
class FitContext:
    """`Model.fit` needs only a monitor. The runner also shares work among fits, and brings their files."""

    monitor: Monitor = field(default_factory=Monitor)
    cache: FitCache | None = None
    read: Callable[[str], str] = read_text
    """It gives the text of a lexicon's file."""
