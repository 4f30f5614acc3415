"""What a feature generator builds for one family of parts: its templates, and their weights."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from esl_lab.corpus.vectors import TokenVectors
from esl_lab.errors import EslError
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE, Conjunctions
from esl_lab.features.dense import DenseBlock, DenseScorer
from esl_lab.features.dual import DualScorer
from esl_lab.features.forest import Forest, TreeColumn
from esl_lab.features.primal import PrimalScorer
from esl_lab.features.rows import Family, Rows
from esl_lab.features.scorer import Scorer
from esl_lab.features.templates import Template
from esl_lab.features.tree import Tree
from esl_lab.features.weights import WeightStore

DENSE_TERM = "<vectors>"
"""What an explanation calls the dense block."""


@dataclass(frozen=True, eq=False)
class Generator:
    """It generates the features of one family's rows, and its scorer holds their weights."""

    family: Family
    templates: list[Template]
    """For the dual solver, the basic features that the kernel compares."""
    scorer: Scorer
    forest: Forest | None = None
    dense: DenseBlock | None = None

    @classmethod
    def untrained(
        cls,
        family: Family,
        templates: Sequence[Template],
        forest: Forest | None = None,
        min_count: int = 0,
        dual_kernel: Sequence[float] | None = None,
    ) -> "Generator":
        """`dual_kernel`, a scale, a constant and a degree, asks for the dual solver."""
        numbers = {name: number for number, name in enumerate(family.names)}
        features = [[numbers[name] for name in template.features] for template in templates]
        is_set, n_labels = family.set_flags, len(family.labels)
        for template, used in zip(templates, features, strict=True):
            if is_set[used].sum() > MAX_SETS_PER_TEMPLATE:
                raise EslError(f"the template '{template}' joins more than {MAX_SETS_PER_TEMPLATE} sets")
        scorer: Scorer
        if dual_kernel is None:
            scales = [template.scale for template in templates]
            scorer = PrimalScorer.untrained(features, scales, is_set, n_labels, min_count)
        else:
            atoms = Conjunctions.of([[feature] for (feature,) in features], is_set)
            scorer = DualScorer.untrained(atoms, np.array(dual_kernel, np.float64).reshape(3), n_labels)
        return cls(family, list(templates), scorer, forest)

    @classmethod
    def of_singles(cls, family: Family) -> "Generator":
        """Each basic feature alone, for parts such as tag pairs that no setting changes."""
        return cls.untrained(family, [Template((name,)) for name in family.symbolic_names])

    def averaged(self, steps: int | None, is_last: bool = False) -> "Generator":
        """A frozen copy with the mean weights over `steps` examples, or with the current ones.

        `is_last` promises that this generator is not used again, which saves memory.
        """
        dense = None if self.dense is None else self.dense.averaged(steps)
        return replace(self, scorer=self.scorer.averaged(steps, is_last), dense=dense)

    def scorer_with(self, vectors: TokenVectors | None) -> Any:
        """What scores and updates the rows of a corpus with these vectors: templates and any dense block."""
        if self.dense is None:
            return self.scorer
        if vectors is None or vectors.table.shape[1] < self.dense.n_components:
            raise EslError(f"the dense block of {self.family.name} lacks the vectors that it was trained on")
        return DenseScorer(self.scorer, self.dense, *vectors)

    @property
    def stores(self) -> list[WeightStore]:
        """The weights of the explicit features."""
        store = self.scorer.explicit().store
        return [store] if self.dense is None else [store, self.dense.store]

    def terms(
        self, rows: Rows, row: int, label: int, vectors: TokenVectors | None
    ) -> Iterator[tuple[str, float]]:
        """Named amounts that add up to a label's score in one row."""
        yield from self.scorer.terms(rows, row, label, self.describe)
        if self.dense is not None:
            scores = np.zeros((1, len(self.family.labels)), np.float32)
            self.scorer_with(vectors).add_scores(Rows(rows.values[row : row + 1], rows.members), scores)
            yield DENSE_TERM, float(scores[0, label])

    def describe(self, origin: Sequence[int]) -> str:
        """In words, a feature given as a row of `PrimalScorer.to_arrays()["features"]`."""
        numbers = self.scorer.conjunctions.features[origin[0]]
        features = [self.family.features[number] for number in numbers if number >= 0]
        tests = [f"{f.name}={f.describe(code)}" for f, code in zip(features, origin[1:], strict=False)]
        return " ".join(tests) or str(Template(()))

    def to_state(self) -> dict[str, Any]:
        state = {
            "templates": [asdict(template) for template in self.templates],
            "dual_kernel": self.scorer.dual_kernel,
            "forest": self.forest and asdict(self.forest),
            "weights": self.scorer.to_arrays(),
        }
        if self.dense is not None:
            state["dense"] = self.dense.to_state()
        return state

    @classmethod
    def from_state(cls, family: Family, state: Mapping[str, Any]) -> "Generator":
        templates = [Template(tuple(t["features"]), t["gain"], t["scale"]) for t in state["templates"]]
        forest = state["forest"] and Forest(
            [Tree(**tree) for tree in state["forest"]["trees"]],
            [TreeColumn(**column) for column in state["forest"]["columns"]],
            state["forest"]["classes"],
        )
        empty = cls.untrained(family, templates, forest, dual_kernel=state["dual_kernel"])
        dense = DenseBlock.of(family, **state["dense"]) if len(family.vector_columns) else None
        return replace(empty, scorer=empty.scorer.with_arrays(state["weights"]), dense=dense)
