"""Why a prediction won, feature by feature."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from esl_lab.corpus.conversion import CorpusLike
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.display import html_paragraph, html_table
from esl_lab.errors import EslError
from esl_lab.features.generator import DENSE_TERM
from esl_lab.model import Model
from esl_lab.tasks.decisions import Decision

_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Explanation:
    """One decision. In `features`, `lead` is a feature's weight for the choice less that for the rival."""

    token: int
    """Counted from 0 in its sentence."""
    word: str
    chosen: str
    rival: str
    features: pd.DataFrame

    @property
    def lead(self) -> float:
        return float(self.features["lead"].sum())

    @property
    def dense_lead(self) -> float | None:
        """The part of the lead that comes from the dense block, if the model has one."""
        own = self.features[self.features["feature"] == DENSE_TERM]
        return float(own["lead"].sum()) if len(own) else None

    def __repr__(self) -> str:
        verdict = f"{self.word}: {self.chosen} beats {self.rival} by {self.lead:.1f}"
        if self.dense_lead is None:
            return verdict
        return f"{verdict} (vectors {self.dense_lead:+.1f}, the rest {self.lead - self.dense_lead:+.1f})"

    def _repr_html_(self) -> str:
        shown = self.features.head(_SHOWN).round(1)
        return html_paragraph(repr(self)) + html_table(shown.to_numpy().tolist(), list(shown.columns))


def explain(
    model: Model, corpus: CorpusLike, sentence: int = 0, token: int | None = None
) -> list[Explanation]:
    """The model's decisions in a sentence, each with its best rival and the features that decided.

    Parameters
    ----------
    model
        A fitted model.
    corpus
        The sentences, with or without their answers.
    sentence
        The sentence's number, counted from 0.
    token
        Keep to this token, counted from 0.

    Examples
    --------
    >>> decisions = analysis.explain(model, dev, sentence=0)
    """
    corpus = model.named(corpus)
    if not 0 <= sentence < len(corpus):
        raise EslError(f"there is no such sentence: {corpus.name} has {len(corpus):,}")
    corpus = model.inputs_of(corpus)
    start, end = corpus.offsets[sentence : sentence + 2].tolist()
    if token is not None and not 0 <= token < end - start:
        raise EslError(f"there is no such token: the sentence has {end - start:,}")
    words = corpus[model.settings.given_inputs[0]]
    return [
        Explanation(
            token=int(decision.token) - start,
            word=words.values[words.codes[decision.token]],
            chosen=decision.chosen.name,
            rival=decision.rival.name,
            features=_account(model, decision, corpus.vectors),
        )
        for decision in model.task.decisions(corpus, sentence)
        if token in (None, decision.token - start)
    ]


def decision_table(explanations: list[Explanation]) -> pd.DataFrame:
    """A row per decision, with the feature that did the most for it.

    Parameters
    ----------
    explanations
        What `explain` returned.

    Examples
    --------
    >>> table = analysis.decision_table(analysis.explain(model, dev))
    """
    rows = []
    for one in explanations:
        in_favour = one.features[one.features["lead"] > 0].head(1)
        reason = " ".join(in_favour[["feature", "place"]].to_numpy().ravel()).strip()
        rows.append((one.token, one.word, one.chosen, one.rival, one.lead, reason))
    return pd.DataFrame(rows, columns=["token", "word", "chosen", "rival", "lead", "main reason"])


def _account(model: Model, decision: Decision, vectors: TokenVectors | None) -> pd.DataFrame:
    if vectors is not None:
        vectors = vectors.take(slice(decision.first_token, None))
    sums: dict[tuple[str, str, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for side, choice in enumerate((decision.chosen, decision.rival)):
        sums["spans", "span bonus", ""][side] = choice.bonus
        for part in choice.parts:
            generator = model.task.generators[part.family]
            for feature, weight in generator.terms(part.rows, int(part.row), part.label, vectors):
                sums[part.family, feature, part.place][side] += weight
    rows = [(*key, chosen, rival, chosen - rival) for key, (chosen, rival) in sums.items() if chosen != rival]
    rows.sort(key=lambda row: -abs(row[-1]))
    table = pd.DataFrame(rows, columns=["family", "feature", "place", "chosen", "rival", "lead"])
    return table.astype(dict.fromkeys(("chosen", "rival", "lead"), float))
