"""Going through the corpora that a spec lists, so that a fault on one does not cost the others' work."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from esl_lab.errors import EslError
from esl_lab.lab.specs import Spec


class Faults:
    """Holds back each corpus's error until the command has tried them all."""

    def __init__(self, specs: Sequence[Spec]) -> None:
        self._n_corpora = len(specs)
        self._errors: dict[str, EslError] = {}

    @contextmanager
    def sparing_the_others(self, spec: Spec) -> Iterator[None]:
        try:
            yield
        except EslError as error:
            self._errors[str(spec.listed_as)] = error
            if self._n_corpora > 1:
                print(f"{spec.name} failed: {error}", file=sys.stderr)

    def raise_any(self) -> None:
        if not self._errors:
            return
        if self._n_corpora == 1:
            raise next(iter(self._errors.values()))
        names = ", ".join(self._errors)
        raise EslError(f"{len(self._errors)} of {self._n_corpora} corpora failed, as is said above: {names}")
