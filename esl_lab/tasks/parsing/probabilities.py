"""The probabilities of arcs under a first-order CRF, among the heads that the pruner leaves."""

from itertools import pairwise

from esl_lab.arrays import Floats
from esl_lab.compiled.kernels import kernel
from esl_lab.decoders.matrix_tree import arc_marginals
from esl_lab.tasks.parsing.problem import Parser


@kernel
def head_probabilities(parser: Parser, first: int, last: int, temperature: float, found: Floats) -> None:
    """Write the probability of each predicted head of these sentences."""
    for sentence in range(first, last):
        scored, start = parser.score(sentence), parser.reader.sentences.offsets[sentence]
        marginals = arc_marginals(scored[0].graph, scored[1], parser.single_root, temperature)
        for word, arc in enumerate(parser.best_arcs(scored)):
            found[start + word] = marginals[arc]


def head_marginals(parser: Parser, sentence: int, temperature: float) -> list[dict[str, float]]:
    """For each word, its candidate heads as a treebank writes them, with their probabilities."""
    parts, scores, _, _ = parser.score(sentence)
    marginals = arc_marginals(parts.graph, scores, parser.single_root, temperature).tolist()
    heads = list(map(str, parts.graph.heads.tolist()))
    bounds = pairwise(parts.graph.first_into[1:].tolist())
    return [dict(zip(heads[start:end], marginals[start:end], strict=True)) for start, end in bounds]
