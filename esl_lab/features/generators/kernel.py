"""The polynomial kernel, written out as weighted templates or left to the dual solver."""

from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Literal

from pydantic import Field

from esl_lab import plugins
from esl_lab.errors import SettingsError
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import USUAL_BASIC_FEATURES, Design, DesignRequest, FeatureGenerator
from esl_lab.features.memory import refuse_if_too_large
from esl_lab.features.rows import BasicFeature, Family, TrainingRows
from esl_lab.features.templates import MAX_TEMPLATES, Template


@plugins.generator
class PolynomialKernel(FeatureGenerator):
    """The kernel is (scale * a.b + constant) ** degree, where a.b counts the values that two rows share."""

    kind: str = "kernel"
    degree: int = Field(default=2, ge=1, le=16)
    """The most basic features that are joined."""
    scale: float = Field(default=1.0, gt=0)
    """What each shared value counts. Below 1, it gives long conjunctions less weight."""
    constant: float = Field(default=1.0, ge=0)
    """What is added before the power is taken. More gives short conjunctions more weight."""
    solver: Literal["explicit", "dual"] = "explicit"
    """`explicit` writes the kernel out as templates. `dual` sums over stored rows, for high degrees."""

    @property
    def has_explicit_features(self) -> bool:
        return self.solver == "explicit"

    @property
    def expected_templates(self) -> int:
        return comb(USUAL_BASIC_FEATURES + self.degree, self.degree)

    def design(self, request: DesignRequest) -> Design:
        if self.solver == "dual":
            return Design(request.singles)
        return Design(self._expanded([f for f in request.family.features if f.name in request.usable]))

    def build(self, family: Family, rows: TrainingRows, design: Design) -> Generator:
        if self.solver == "dual":
            dual_kernel = (self.scale, self.constant, self.degree)
            return Generator.untrained(family, design.templates, dual_kernel=dual_kernel)
        templates = [template for template in design.templates if family.can_decide(template.features)]
        refuse_if_too_large(family, templates, rows.n_gold)
        return Generator.untrained(family, templates)

    def _subset_weight(self, size: int) -> float:
        """What each subset of `size` shared values adds to the kernel.

        Two rows that share n values share C(n, k) subsets of size k, and by Newton's series any polynomial
        in n is the sum over k of C(n, k) times its k-th forward difference at 0.
        """
        return sum(
            (-1) ** (size - shared)
            * comb(size, shared)
            * (self.scale * shared + self.constant) ** self.degree
            for shared in range(size + 1)
        )

    def _expanded(self, features: Sequence[BasicFeature]) -> list[Template]:
        """One template for each subset of up to `degree` values. A set may lend several members to one."""
        plain = [feature.name for feature in features if not feature.is_set]
        sets = [feature.name for feature in features if feature.is_set]
        shapes = [
            (size - n_sets, n_sets)
            for size in range(self.degree + 1)
            for n_sets in range(size + 1 if sets else 1)
            if self._subset_weight(size) > 0
        ]
        count = sum(comb(len(plain), n) * (comb(len(sets) + k - 1, k) if k else 1) for n, k in shapes)
        if count > MAX_TEMPLATES or (sets and self.degree > MAX_SETS_PER_TEMPLATE):
            raise SettingsError(
                "features.degree",
                f"degree {self.degree} over {len(features)} basic features is {count:,} templates, too many "
                "to write out. Lower the degree, or set features.solver to dual.",
            )
        return [
            Template(from_plain + from_sets, scale=self._subset_weight(n_plain + n_sets))
            for n_plain, n_sets in shapes
            for from_plain in combinations(plain, n_plain)
            for from_sets in combinations_with_replacement(sets, n_sets)
        ]
