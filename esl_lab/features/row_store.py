"""Rows that are kept as they come, such as a fixed set of examples or the updates of a perceptron."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.features.rows import Family, Rows


class RowStore(Struct):
    """Each row comes with an amount for every label, and with a number such as its example or its step."""

    is_set: Flags
    n_labels: int
    n_rows: int
    n_members: int
    values: Ints
    members: Ints
    all_amounts: Floats
    all_numbers: Ints

    @classmethod
    def empty(cls, family: Family) -> "RowStore":
        values, members, numbers = (np.zeros(0, np.int32) for _ in range(3))
        return cls(
            family.set_flags, len(family.labels), 0, 0, values, members, np.zeros(0, np.float32), numbers
        )

    @property
    def rows(self) -> Rows:
        width = len(self.is_set)
        return Rows(self.values[: self.n_rows * width].reshape(-1, width), self.members[: self.n_members])

    @property
    def amounts(self) -> Floats:
        """Of shape (rows, labels)."""
        return self.all_amounts[: self.n_rows * self.n_labels].reshape(-1, self.n_labels)

    @property
    def numbers(self) -> Ints:
        return self.all_numbers[: self.n_rows]

    @kernel
    def append(self, rows: Rows, amounts: Floats, number: int) -> None:
        """Keep those of the rows that have an amount other than zero."""
        is_set, width, n_labels = self.is_set, len(self.is_set), self.n_labels
        most = self.n_rows + len(amounts)
        self.values = values = grown(self.values, most * width)
        self.all_amounts = all_amounts = grown(self.all_amounts, most * n_labels)
        self.all_numbers = numbers = grown(self.all_numbers, most)
        for row in range(len(amounts)):
            kept, matters = self.n_rows, False
            for label in range(n_labels):
                all_amounts[kept * n_labels + label] = amounts[row, label]
                matters |= amounts[row, label] != 0
            if not matters:
                continue
            for feature in range(width):
                value = values[kept * width + feature] = rows.values[row, feature]
                if is_set[feature]:
                    values[kept * width + feature] = at = self.n_members
                    self.n_members += rows.members[value] + 1
                    self.members = members = grown(self.members, self.n_members)
                    for member in range(rows.members[value] + 1):
                        members[at + member] = rows.members[value + member]
            numbers[kept] = number
            self.n_rows += 1
