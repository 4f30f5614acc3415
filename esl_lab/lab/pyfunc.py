"""The loader that `mlflow.pyfunc.load_model("runs:/ID/model")` calls."""

from typing import Any

import numpy as np
import pandas as pd

from esl_lab.corpus.formats import from_table, parse_corpus, render_corpus, to_table
from esl_lab.corpus.table import Corpus
from esl_lab.files import decode_text
from esl_lab.model import Model


class LoggedModel:
    def __init__(self, model: Model) -> None:
        self.model = model

    def get_raw_model(self) -> Model:
        return self.model

    def predict(self, model_input: Any, params: Any = None) -> Any:
        """Answers in the form of the question: a corpus, a file's text, a table of tokens, or sentences."""
        # A server gives a model that 0.1.0 logged its text and its sentences as arrays.
        if isinstance(model_input, np.ndarray):
            model_input = model_input.tolist()
        if isinstance(model_input, list) and model_input and isinstance(model_input[0], dict):
            model_input = pd.DataFrame(model_input)
        if isinstance(model_input, Corpus):
            return self.model.predict(model_input)
        if isinstance(model_input, str):
            text = decode_text(model_input.encode(), "the input")
            return render_corpus(self.model.predict(parse_corpus(text, language=self.model.language)))
        if isinstance(model_input, pd.DataFrame):
            return self._predict_table(model_input)
        return self.model.tag(model_input)

    def _predict_table(self, tokens: pd.DataFrame) -> pd.DataFrame:
        """Only the predicted columns, with the table's own rows and index."""
        corpus = from_table(tokens)
        named = self.model.named(corpus)
        columns = self.model.task.predict(self.model.inputs_of(named))
        # Added after the table's own columns, the predictions are laid out as its rows or lists are.
        added = {f"<{name}>": column for name, column in columns.items()}
        table = to_table(corpus.with_columns(added), tokens)
        return table[list(added)].set_axis(list(columns), axis="columns")


def _load_pyfunc(path: str) -> LoggedModel:
    return LoggedModel(Model.load(path))
