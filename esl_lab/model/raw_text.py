"""A fitted model's answers for raw text: spans by character offsets, or CoNLL-U."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from esl_lab.advice import option
from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.formats import TREEBANK_ALIASES, render_corpus
from esl_lab.corpus.keys import split_key
from esl_lab.corpus.schemes import Spans, read_spans
from esl_lab.corpus.spelling import OUTSIDE, STANDARD
from esl_lab.corpus.table import Corpus
from esl_lab.corpus.text.character_spans import spans_by_text
from esl_lab.corpus.text.conllu import as_conllu
from esl_lab.corpus.text.style import TokenStyle
from esl_lab.corpus.text.tokeniser import Bounds, Tokens, tokeniser_for
from esl_lab.errors import EslError

if TYPE_CHECKING:
    from esl_lab.model.core import Model

_SPAN_TASKS = ("chunk", "clause")
_WORD_TASKS = ("pos", "lemma", "parse")
_ANNOTATION_COLUMNS = ("lemma", "pos", "xpos", "feats", "head", "deprel")
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X _".split()  # noqa: SIM905
)


class TextPredictor:
    """Tokenises texts as a model needs them, and predicts all their sentences at once."""

    def __init__(
        self, model: "Model", language: str | None, confidence: bool = False, probabilities: bool = False
    ) -> None:
        _check_reads_text(model)
        if not (language or model.language):
            raise EslError(
                "this model learned from text that was already cut into tokens, so name the language whose "
                f"tokeniser should cut new text, as in {option('language', 'en')}"
            )
        # The tokeniser's words cannot be another column in disguise, however odd a line may look.
        self._model = model.reading(allow="misfit")
        if model.language:
            self._style = TokenStyle(tokeniser_for(language or model.language))
        else:
            self._style = TokenStyle.of(model.commonest_values(model.settings.given_inputs[0]), str(language))
        self._confidence, self._probabilities = confidence, probabilities
        self.measures = [
            name
            for name, is_asked in (("confidence", confidence), ("probability", probabilities))
            if is_asked
        ]
        self.gives_spans = model.task_name in _SPAN_TASKS

    def cut(self, texts: Sequence[str], given: Mapping[int, Bounds] | None = None) -> Tokens:
        return self._style.split(self._style.tokeniser.cut(texts, given))

    def spans(self, tokens: Tokens) -> list[list[dict[str, Any]]]:
        """Each text's spans in order, as `{"start", "end", "label"}` and any measure of certainty."""
        if len(tokens) == 0:
            return [[] for _ in tokens.text_offsets[1:]]
        predicted, target = self._predict(tokens), self._model.settings.target_column
        if self._model.task_name == "clause":
            spans = read_brackets(predicted, target)
        else:
            spelling = getattr(self._model.task, "spelling", STANDARD)
            tags = predicted[target]
            standard = tags.with_values([spelling.standard(tag) or OUTSIDE for tag in tags.values])
            spans = read_spans(standard, predicted.offsets)
        spans = _with_characters(spans, tokens) if tokens.forms else spans
        figures = {name: predicted[name] for name in self.measures}
        return spans_by_text(spans, tokens.starts, tokens.ends, tokens.text_offsets, figures)

    def conllu(self, tokens: Tokens, numbers: Sequence[int]) -> str:
        """The texts' sentences with all that the model and its links predict. `numbers` start their ids."""
        if len(tokens) == 0:
            return ""
        predicted = self._predict(tokens)
        answers = {place: predicted[name] for name, place in _places(self._model).items()}
        answers |= {name: predicted[name] for name in ("deprel",) if name in predicted.columns}
        answers |= {f"misc:{name.capitalize()}": predicted[name] for name in self.measures}
        return render_corpus(as_conllu(tokens, answers, numbers))

    def _predict(self, tokens: Tokens) -> Corpus:
        words = self._style.respelt(tokens).corpus("the text")
        return self._model.predict(words, confidence=self._confidence, probabilities=self._probabilities)

    def answers(self, texts: "str | Iterable[str]") -> Any:
        """What `Model.predict_text` returns."""
        if isinstance(texts, str):
            return self.answers([texts])[0]
        texts = list(texts) if isinstance(texts, Iterable) else [texts]
        if not all(isinstance(text, str) for text in texts):
            raise EslError("give one text, or several, as strings. For lists of tokens, use tag or predict.")
        tokens = self.cut(texts)
        if self.gives_spans:
            return [{"text": text, "spans": own} for text, own in zip(texts, self.spans(tokens), strict=True)]
        paragraphs = iter(f"\n{self.conllu(tokens, range(1, len(texts) + 1))}".split("\n# newpar\n")[1:])
        answers = [f"# newpar\n{next(paragraphs)}" if size else "" for size in np.diff(tokens.text_offsets)]
        # Each but the last has lost a line end to the cut.
        return [answer and answer.rstrip("\n") + "\n\n" for answer in answers]


def _with_characters(spans: Spans, tokens: Tokens) -> Spans:
    """The spans less any first word that no character spells, as the second of `à`."""
    starts = spans.starts + (tokens.starts == tokens.ends)[spans.starts]
    return replace(spans, starts=starts).take(np.flatnonzero(starts < spans.ends))


def _check_reads_text(model: "Model") -> None:
    """Refuse a model that needs more than words, or whose answers have no form for raw text."""
    if model.task_name not in (*_SPAN_TASKS, *_WORD_TASKS):
        raise EslError(
            f"a {model.task_name} model cannot take raw text; {', '.join(_SPAN_TASKS + _WORD_TASKS)} models "
            "can. Give it a file of tokens, such as the CoNLL-U that a chained parser makes of the text."
        )
    word, *others = model.task.settings.given_inputs
    if others:
        column = next((name for name in ("pos", "xpos") if name in others), others[0])
        task = column if column in ("lemma", "chunk") else "pos"
        raise EslError(
            f"this model reads {', '.join(others)}, and raw text has only words. Train one that predicts "
            f"{column} for itself, with the settings inputs={word},{column} and "
            f"predicted.{column}.task={task}, or one that needs only words, with inputs={word}."
        )


def _places(model: "Model") -> dict[str, str]:
    """Where CoNLL-U takes each column that the model or a link predicts. MISC takes any that is left over."""
    places: dict[str, str] = {}
    for own in (*model.links, model):
        name = own.settings.target_column
        place = TREEBANK_ALIASES.get(name, name)
        if own.task_name in ("lemma", "parse"):
            place = "lemma" if own.task_name == "lemma" else "head"
        elif own.task_name == "pos" and (place == "pos" or not _has_a_place(place)):
            place = "pos" if _UNIVERSAL_TAGS.issuperset(getattr(own.task, "tags", ())) else "xpos"
        is_free = _has_a_place(place) and place not in places.values()
        places[name] = place if is_free else f"misc:{name.capitalize()}"
    return places


def _has_a_place(name: str) -> bool:
    return name in _ANNOTATION_COLUMNS or split_key(name) is not None
