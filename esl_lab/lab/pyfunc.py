"""The loader that `mlflow.pyfunc.load_model("runs:/ID/model")` calls."""

from typing import Any

import numpy as np
import pandas as pd

from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.table import Column, Corpus
from esl_lab.files import decode_text
from esl_lab.model import Model
from esl_lab.model.columns import name_columns


class LoggedModel:
    def __init__(self, model: Model) -> None:
        self.model = model

    def get_raw_model(self) -> Model:
        return self.model

    def predict(self, model_input: Any, params: Any = None) -> Any:
        """Answers in the form of the question: a corpus, a file's text, a table of tokens, or sentences."""
        if isinstance(model_input, Corpus):
            return self.model.predict(model_input)
        if isinstance(model_input, str):
            return render_corpus(
                self.model.predict(parse_corpus(decode_text(model_input.encode(), "the input")))
            )
        if isinstance(model_input, pd.DataFrame):
            return self._predict_table(model_input)
        return self.model.tag(model_input)

    def _predict_table(self, tokens: pd.DataFrame) -> pd.DataFrame:
        """A row per token. A sentence ends where the `sentence` column, if there is one, changes."""
        numbers = tokens["sentence"] if "sentence" in tokens else pd.Series(0, tokens.index)
        starts = np.flatnonzero(numbers.ne(numbers.shift()))
        columns = {
            str(name): Column.from_strings(list(map(str, tokens[name])))
            for name in tokens
            if name != "sentence"
        }
        corpus = name_columns(
            Corpus(columns, np.append(starts, len(tokens)), name="the table"), self.model.settings
        )
        predicted = self.model.task.predict(self.model.inputs_of(corpus))
        return pd.DataFrame({name: column.strings() for name, column in predicted.items()}, tokens.index)


def _load_pyfunc(path: str) -> LoggedModel:
    return LoggedModel(Model.load(path))
