"""A task in plain Python, for the probe on which users' own such tasks depend."""

from collections.abc import Mapping
from typing import Any

from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.learners.training import Training
from esl_lab.tasks.plain.examples import Sentence
from esl_lab.tasks.plain.task import PlainTask


class _Nouns(PlainTask):
    """It finds the nouns, by a basic feature of each kind."""

    name = "nouns"
    target = "pos"

    def candidates(self, sentence: Sentence) -> list[Mapping[str, Any]]:
        words = [token["word"] for token in sentence]
        return [
            {"last": word[-1], "before": words[max(at - 2, 0) : at], "place": at / len(words)}
            for at, word in enumerate(words)
        ]

    def gold(self, sentence: Sentence, answers: list[str]) -> list[int]:
        return [at for at, answer in enumerate(answers) if answer == "NOUN"]

    def decode(self, sentence: Sentence, scores: dict[int, float]) -> list[int]:
        return [at for at, score in scores.items() if score > 0]

    def write(self, sentence: Sentence, parts: list[int]) -> list[str]:
        return ["NOUN" if at in parts else "_" for at in range(len(sentence))]


def plain_outcome(settings: Mapping[str, Any]) -> Any:
    """The task is not registered, so that no user meets it, and so it is fitted without a `Model`."""
    train, dev = probe_corpora("treebank")
    task, training = _Nouns(_Nouns.settings_class(**settings, target="pos")), Training()
    task.fit(train, dev, training)
    evaluation = task.evaluate(dev, task.annotated(dev, task.predict(dev)))
    return [[epoch.mistakes for epoch in training.history], evaluation.counts.tolist(), evaluation.to_dict()]
