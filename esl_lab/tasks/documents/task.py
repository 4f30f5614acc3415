"""The base of the two document tasks: a language, and a source of mentions."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from esl_lab.corpus.mentions import Mentions
from esl_lab.corpus.table import Corpus
from esl_lab.errors import SettingsError
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.tasks.base import Task
from esl_lab.tasks.documents.filters import SpanFinder
from esl_lab.tasks.documents.language import Language, find_language, read_language
from esl_lab.tasks.documents.mention_features import mention_table
from esl_lab.tasks.documents.profiles import Profiles
from esl_lab.tasks.documents.proposals import from_dependencies, from_trees
from esl_lab.tasks.documents.tables import Table
from esl_lab.tasks.documents.text import Text, informative
from esl_lab.tasks.settings import Settings

MENTIONS = "mentions"
NO_SPANS = Mentions.of(np.zeros(0, np.int64), np.zeros(0, np.int64))
_NEEDS = {"dependencies": ("head", "deprel"), "trees": ("parse",)}


class DocumentSettings(Settings):
    language: Literal["auto", "en", "pt", "zh", "ar", "none"] = "auto"
    """Whose pronouns and word lists to use. `auto` picks by the training words."""
    language_file: str | list[str] | None = None
    """A language of your own in its place: a TOML file, or its lines."""
    mentions: Literal["auto", "dependencies", "trees", "learned", "gold"] = "auto"
    """Where candidate mentions come from. `auto` takes the first that the inputs allow."""
    filter_recall: float = Field(default=0.97, gt=0, le=1)
    """The share of right candidates that each learned filter keeps."""


def describe_mentions(text: Text, mentions: Mentions) -> Table:
    return mention_table(Profiles(text, mentions))


class DocumentTask(Task):
    reads_documents = True
    filtered: ClassVar[tuple[str, ...]] = (MENTIONS,)
    """The kinds of span that learned filters find. A filter's family is named after its kind."""
    settings: DocumentSettings
    language: Language
    inputs: list[str]
    """Those of the settings' inputs that held more than placeholders in training."""
    source: str
    """Where candidate mentions come from, as the `mentions` setting would name it."""
    mention_finder: SpanFinder

    def check(self, train: Corpus) -> None:
        """Only the language's file can be checked, as the basic features are learned in training."""
        if self.settings.language_file:
            read_language(self.settings.language_file)

    def prepare(self, train: Corpus) -> Text:
        """Settle the language, the inputs and the source of mentions."""
        settings = self.settings
        self.inputs = informative(train, sorted(settings.input_columns, key=lambda name: name != "word"))
        own = settings.language_file
        self.language = read_language(own) if own else find_language(settings.language, train[self.inputs[0]])
        possible = [source for source, needs in _NEEDS.items() if set(needs) <= set(self.inputs)]
        self.source = settings.mentions if settings.mentions != "auto" else [*possible, "learned"][0]
        if self.source in _NEEDS and self.source not in possible:
            needs = " and ".join(_NEEDS[self.source])
            raise SettingsError("mentions", f"{self.source} need the {needs} input, which {train.name} lacks")
        self.mention_finder = SpanFinder(MENTIONS, describe_mentions, self.source == "learned")
        return self.text(train)

    def features_of(self, family: str) -> FeatureGenerator | None:
        return None if family.startswith(self.filtered) else self.settings.features

    def text(self, corpus: Corpus) -> Text:
        return Text(corpus, self.inputs, self.language)

    def proposed_mentions(self, text: Text) -> Mentions:
        if self.source == "learned":
            return NO_SPANS
        return from_dependencies(text) if self.source == "dependencies" else from_trees(text)

    def document_around(self, corpus: Corpus, sentence: int) -> tuple[Corpus, int]:
        """The document that holds a sentence, and its first token."""
        if corpus.documents is None:
            return corpus, 0
        number = np.searchsorted(corpus.documents, sentence, "right") - 1
        first, last = corpus.documents[number : number + 2]
        return corpus.select(np.arange(first, last)), int(corpus.offsets[first])

    def to_state(self) -> dict[str, Any]:
        return {
            "language": self.language.model_dump(),
            "inputs": self.inputs,
            "source": self.source,
            "mention_finder": self.mention_finder.to_state(),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.language = Language.model_validate(state["language"])
        self.inputs, self.source = list(state["inputs"]), state["source"]
        self.mention_finder = SpanFinder.from_state(MENTIONS, describe_mentions, state["mention_finder"])
