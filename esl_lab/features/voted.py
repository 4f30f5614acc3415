"""Voted prediction (Freund and Schapire, 1999): every weight vector that training passed through has a say.

A vector votes with the sign of its score, as many times as the steps that it lasted. Vectors differ by one
update each, so a row's scores under all of them are running sums of its products with the updated rows.
"""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel, signed, unsigned
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import KeyTable, look_up
from esl_lab.features.conjunctions import Conjunctions, template_of
from esl_lab.features.dual import InvertedIndex
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer


class VotedScorer(Struct):
    """Its scores are the lead of the votes for a label, as a percentage of all votes."""

    conjunctions: Conjunctions
    scales: Floats
    coefficients: Floats
    """The scale, constant and degree of a kernel over the shared features' scales."""
    index: InvertedIndex
    amounts: Floats
    """[update, label]."""
    shares: Floats
    """The percentage of the steps for which the weights after each update lasted."""

    @classmethod
    def of(cls, scorer: Scorer, rows: Rows, amounts: Floats, steps: Ints, n_steps: int) -> "VotedScorer":
        """From the updates that a scorer was given, in order: each one's row, amounts and step."""
        index = InvertedIndex(KeyTable.empty(), np.zeros(3, np.int64), np.zeros(0, np.uint32), 0)
        shares = 100 * np.diff(steps, append=n_steps) / n_steps
        voted = cls(scorer.conjunctions, *scorer.inner_product(), index, amounts, shares)
        voted._index_rows(rows)
        return voted

    @kernel
    def _index_rows(self, rows: Rows) -> None:
        fired, ends = self.conjunctions.buffer_for(rows, 1), np.empty(1, np.int64)
        for row in range(len(rows.values)):
            self.conjunctions.fire(rows, row, 1, fired, ends)
            for entry in range(ends[0]):
                self.index.append(fired.keys[entry], row)

    @kernel
    def score(self, rows: Rows) -> Floats:
        conjunctions, amounts, shares = self.conjunctions, self.amounts, self.shares
        words, lists, items = self.index.table.words, self.index.lists, self.index.items
        scale, constant, degree = self.coefficients
        plain = conjunctions.plain_templates
        fired, ends = conjunctions.buffer_for(rows, 1), np.empty(1, np.int64)
        scores = np.empty((len(rows.values), amounts.shape[1]), np.float32)
        for row in range(len(scores)):
            conjunctions.fire(rows, row, 1, fired, ends)
            products = np.zeros(len(shares))
            for entry in range(ends[0]):
                weight = self.scales[template_of(plain, fired, entry)]
                at = 3 * look_up(words, fired.keys[entry])
                for position in range(lists[at], lists[at] + lists[at + 1]):
                    products[items[unsigned(position)]] += weight
            if degree > 1 or constant != 0 or scale != 1:
                for update in range(len(shares)):
                    products[update] = (scale * products[update] + constant) ** signed(degree)
            for label in range(amounts.shape[1]):
                total = lead = 0.0
                for update in range(len(shares)):
                    total += amounts[update, label] * products[update]
                    lead += shares[update] * ((total > 0) - (total < 0))
                scores[row, label] = lead
        return scores
