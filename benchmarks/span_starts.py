"""A task in plain Python, to be timed: a part is a token at which a chunk starts."""

from collections.abc import Mapping, Sequence
from typing import Any

from esl_lab import plugins

Sentence = Sequence[Mapping[str, str]]


@plugins.task
class SpanStarts(plugins.PlainTask):
    name = "span_starts"
    inputs = ("word", "pos")
    target = "chunk"

    def candidates(self, sentence: Sentence) -> list[dict[str, Any]]:
        tags = ["<start>", *(token["pos"] for token in sentence), "<end>"]
        return [
            {"word": token["word"], "before": tags[i], "pos": tags[i + 1], "after": tags[i + 2]}
            for i, token in enumerate(sentence)
        ]

    def gold(self, sentence: Sentence, answers: Sequence[str]) -> list[int]:
        return [i for i, answer in enumerate(answers) if answer.startswith("B")]

    def decode(self, sentence: Sentence, scores: Mapping[int, float]) -> list[int]:
        return [i for i, score in scores.items() if score > 0]

    def write(self, sentence: Sentence, parts: Sequence[int]) -> list[str]:
        return ["B" if i in parts else "I" for i in range(len(sentence))]
