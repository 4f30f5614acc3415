"""The polynomial kernel written out as weighted templates."""

from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from math import comb

from esl_lab.errors import SettingsError
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE
from esl_lab.features.rows import BasicFeature
from esl_lab.features.settings import KernelSettings
from esl_lab.features.templates import MAX_TEMPLATES, Template


def subset_weight(size: int, kernel: KernelSettings) -> float:
    """What each subset of `size` shared values adds to the kernel.

    Two rows that share n values share C(n, k) subsets of size k, and by Newton's series any polynomial in
    n is the sum over k of C(n, k) times its k-th forward difference at 0.
    """
    return sum(
        (-1) ** (size - shared)
        * comb(size, shared)
        * (kernel.scale * shared + kernel.constant) ** kernel.degree
        for shared in range(size + 1)
    )


def expand_kernel(features: Sequence[BasicFeature], kernel: KernelSettings) -> list[Template]:
    """One template per subset of up to `degree` values. A set may lend several members to one."""
    plain = [feature.name for feature in features if not feature.is_set]
    sets = [feature.name for feature in features if feature.is_set]
    shapes = [
        (size - n_sets, n_sets)
        for size in range(kernel.degree + 1)
        for n_sets in range(size + 1 if sets else 1)
        if subset_weight(size, kernel) > 0
    ]
    count = sum(comb(len(plain), n) * (comb(len(sets) + k - 1, k) if k else 1) for n, k in shapes)
    if count > MAX_TEMPLATES or (sets and kernel.degree > MAX_SETS_PER_TEMPLATE):
        raise SettingsError(
            "features.degree",
            f"degree {kernel.degree} over {len(features)} basic features is {count:,} templates, too many to "
            "write out. Lower the degree, or set features.solver to dual.",
        )
    return [
        Template(from_plain + from_sets, scale=subset_weight(n_plain + n_sets, kernel))
        for n_plain, n_sets in shapes
        for from_plain in combinations(plain, n_plain)
        for from_sets in combinations_with_replacement(sets, n_sets)
    ]
