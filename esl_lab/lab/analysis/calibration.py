"""Whether a CRF's probabilities mean what they say."""

import numpy as np
import pandas as pd

from esl_lab.corpus.conversion import CorpusLike
from esl_lab.lab.figures.canvas import BLUE, GREY, Picture, check_columns, panels, styled
from esl_lab.model import Model


def reliability_table(model: Model, gold: CorpusLike, bins: int = 10) -> pd.DataFrame:
    """The model's answers in equal ranges of probability, with the share in each that is right.

    An answer is a tag, a whole span or a head. A range with no answers has no row.

    Parameters
    ----------
    model
        A model whose learner is the CRF.
    gold
        The corpus with the right answers.
    bins
        How many ranges of probability there are.

    Examples
    --------
    >>> crf = Model("chunk", learner={"kind": "crf"}).fit(train, dev)
    >>> table = analysis.reliability_table(crf, dev)
    """
    named, predicted = model.compared(gold)
    tokens, is_right = model.task.marked_answers(named, predicted)
    answers = pd.DataFrame({"probability": model.probabilities(gold)[tokens], "right": is_right})
    answers["from"] = np.minimum(np.floor(answers["probability"] * bins), bins - 1) / bins
    columns = {
        "answers": ("right", "size"),
        "probability": ("probability", "mean"),
        "right": ("right", "mean"),
    }
    return answers.groupby("from").agg(**columns).reset_index()


def calibration_error(table: pd.DataFrame) -> float:
    """The expected calibration error of a `reliability_table`, in percent.

    Parameters
    ----------
    table
        A `reliability_table`.

    Examples
    --------
    >>> crf = Model("chunk", learner={"kind": "crf"}).fit(train, dev)
    >>> error = analysis.calibration_error(analysis.reliability_table(crf, dev))
    """
    check_columns(table, "answers", "probability", "right")
    gaps = (table["probability"] - table["right"]).abs()
    return float(100 * (gaps * table["answers"]).sum() / max(table["answers"].sum(), 1))


@styled
def plot_reliability(table: pd.DataFrame) -> Picture:
    """How often a CRF is right at each probability. Below the diagonal, it was too sure of itself.

    Parameters
    ----------
    table
        A `reliability_table`.

    Examples
    --------
    >>> crf = Model("chunk", learner={"kind": "crf"}).fit(train, dev)
    >>> figure = analysis.plot_reliability(analysis.reliability_table(crf, dev))
    """
    title = f"expected calibration error {calibration_error(table):.1f}%"
    picture, (reliability, counts) = panels(2, width=3.6)
    reliability.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle="--")
    reliability.plot(table["probability"], table["right"], color=BLUE, marker="o", clip_on=False)
    reliability.set(title=title, xlabel="probability", ylabel="share that is right", xlim=(0, 1), ylim=(0, 1))
    reliability.grid()
    counts.vlines(table["probability"], 0.5, table["answers"], color=BLUE, linewidth=5)
    counts.set(title="answers at each point", xlabel="probability", xlim=(0, 1.02), yscale="log")
    counts.set_ylim(bottom=0.5)
    counts.yaxis.set_major_formatter("{x:,.0f}")
    counts.grid(axis="y")
    return picture
