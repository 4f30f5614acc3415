"""A model's life from a training file to a score, stage by stage, through Python and through `esl`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.inputs import SMALL, Files, first
from benchmarks.measuring import as_options, esl, isolated, peak_megabytes, timed, warm_up
from benchmarks.pages import Row
from esl_lab import Corpus, Model, read_corpus
from esl_lab.corpus.formats import render_corpus
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.validation import merge


@dataclass(frozen=True)
class System:
    task: str
    settings: Mapping[str, Any]
    model_file: Path
    plugin: Path | None = None

    def fitted(self, train: Corpus) -> Model:
        return Model(self.task, **self.settings).fit(train)

    def load_kernels(self, train: Corpus) -> None:
        def every_stage() -> None:
            few = first(train, SMALL["quote"] if self.task == "quote" else 500)
            brief = merge(self.settings, {"learner": {"epochs": 1}})
            Model(self.task, **brief).fit(few).save(self.model_file)
            Model.load(self.model_file).score(few)

        warm_up(every_stage)


def _timed_fit(system: System, train: Corpus) -> tuple[float, float, Model]:
    """The seconds spent on choosing templates, and on all of training."""
    choose, times = FeatureGenerator.design_for, []

    def timed_choice(*arguments: Any, **keywords: Any) -> Any:
        seconds, chosen = timed(lambda: choose(*arguments, **keywords))
        times.append(seconds)
        return chosen

    with patch.object(FeatureGenerator, "design_for", timed_choice):
        training, model = timed(lambda: system.fitted(train))
    return sum(times), training, model


def _stages(system: System, files: Files) -> Row:
    reading, train = timed(lambda: read_corpus(files.train))
    choosing, training, model = _timed_fit(system, train)
    saving, _ = timed(lambda: model.save(system.model_file))
    model = None
    loading, model = timed(lambda: Model.load(system.model_file))
    unseen = read_corpus(files.unseen)
    predicting, predicted = timed(lambda: model.predict(unseen))
    writing, _ = timed(lambda: render_corpus(predicted))
    scoring, evaluation = timed(lambda: model.evaluate(unseen, predicted))
    return {
        "tokens": train.n_tokens,
        "reading, s": reading,
        "EFG, s": choosing if model.settings.features.kind == "efg" else "",
        "training, s": training,
        "saving, s": saving,
        "loading, s": loading,
        "unseen tokens": unseen.n_tokens,
        "predicting, tokens/s": unseen.n_tokens / predicting,
        "writing, s": writing,
        "scoring, s": scoring,
        "score": f"{evaluation.score:.2f}",
        "model, MB": system.model_file.stat().st_size / 1e6,
        "peak, MB": peak_megabytes(),
    }


def _in_turn(system: System, inputs: Sequence[Files]) -> list[Row]:
    os.environ["ESL_PLUGINS"] = str(system.plugin or "")
    system.load_kernels(read_corpus(inputs[0].train))
    return [_stages(system, files) for files in inputs]


def through_python(system: System, *inputs: Files) -> list[Row]:
    """In one new process. The inputs must grow, so that each sets a new peak of memory."""
    return isolated(_in_turn, system, inputs)


def through_commands(system: System, files: Files) -> Row:
    model, predicted = system.model_file, system.model_file.with_suffix(".predicted")
    run = partial(esl, ESL_PLUGINS=system.plugin or "")
    training = run("train", system.task, files.train, "-o", model, "--no-track", *as_options(system.settings))
    processes = {
        "train": training,
        "predict": run("predict", model, files.unseen, output=predicted),
        "evaluate": run("evaluate", system.task, files.unseen, predicted),
    }
    row: Row = {}
    for command, process in processes.items():
        row |= {f"`esl {command}`, s": process.seconds, f"{command}'s peak, MB": process.megabytes}
    return row
