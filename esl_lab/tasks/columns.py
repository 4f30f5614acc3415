"""Which columns a task reads and predicts, unless the settings say otherwise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnDefaults:
    """Which columns a task reads and predicts, unless the settings say otherwise.

    Parameters
    ----------
    target
        The name of the column of answers.
    treebank_inputs
        The columns that it reads in a treebank.

    Examples
    --------
    >>> defaults = plugins.ColumnDefaults(target="picked", treebank_inputs=("word",))
    """

    target: str
    treebank_inputs: tuple[str, ...]
    plain_inputs: tuple[str, ...] | None = None
    """In a plain column file. `None` is every column but the target."""
    also_predicted: tuple[str, ...] = ()
    """Columns that are predicted with the target, and so are never inputs."""
    treebank_target: str | None = None
    """Where CoNLL-U keeps the answer, if it has no column called `target`."""
    placeholders: frozenset[str] = frozenset()
    """A column that holds nothing else is not a default input."""
    no_answer: str = "_"
    """The answer of a token that lacks the key of MISC or FEATS that is the target."""
    plain_columns: tuple[str, ...] = ()
    """The names of a file's columns, if it has no header and just this many."""

    @property
    def has_span_tags(self) -> bool:
        """Whether the answers are tags such as `B-NP`, among which `O` is no answer."""
        return self.no_answer == "O"

    @property
    def has_labels(self) -> bool:
        """Whether the answers are labels, which another column could disguise, and not links."""
        return not self.also_predicted and not self.placeholders
