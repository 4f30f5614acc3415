"""The `lemma` task: a ranker chooses each token's lemma among its word's candidates."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from esl_lab.advice import option
from esl_lab.arrays import Flags, Floats, Ints, members_of, offsets_of, owners_of, positions_in
from esl_lab.corpus.table import Column, Corpus, normalised
from esl_lab.errors import EslError
from esl_lab.features.ablation import check_without
from esl_lab.features.rows import Family, Rows, TrainingRows
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.accuracy import count_correct
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.tasks.base import Task
from esl_lab.tasks.basic_features import checked_window
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.lemma.candidates import Features
from esl_lab.tasks.lemma.dictionary import Candidates, Dictionary
from esl_lab.tasks.lemma.problem import RankingProblem, best_rows
from esl_lab.tasks.lemma.rules import bare
from esl_lab.tasks.lexicon import Lexicon
from esl_lab.tasks.settings import Settings
from esl_lab.tasks.tagging.problem import token_rows
from esl_lab.tasks.windows import Offsets, Window, window_features, window_layout

RULES = "rules"
_FOLDS = 5
_NO_MEMBERS = np.zeros(0, np.int32)
_LEARNER = {"epochs": 8, "dropout": 0.05}


class LemmaSettings(Settings):
    basic_features: dict[str, Offsets] | None = Field(default=None, min_length=1)
    """What the ranker sees of the sentence, as for a tagger, such as `{word.lower: -2..2}`."""


class _Examples(NamedTuple):
    """The training tokens that have a choice to learn from."""

    values: Ints
    """The rows of all their candidates."""
    sizes: Ints
    answers: Ints
    """Which of each token's candidates is right."""


class _Encoded(NamedTuple):
    """A corpus, ready to be ranked."""

    corpus: Corpus
    words: Ints
    """Each token's word among those of `candidates`."""
    candidates: Candidates
    codes: Ints
    """Each token's attributes, from which its window is read."""


class LemmaTask(Task):
    name = "lemma"
    settings_class = LemmaSettings
    column_defaults = ColumnDefaults(target="lemma", treebank_inputs=("word",), plain_inputs=("word",))
    defaults: ClassVar = {
        "basic": {"learner": _LEARNER | {"margin": 10}},
        "manual": {"learner": _LEARNER | {"margin": 25}},
        "efg": {
            "learner": _LEARNER | {"margin": 25},
            "features": {"select": True, "ordered": True, "damping": 0.6, "max_templates": 80},
        },
        "kernel": {"learner": _LEARNER | {"margin": 70}, "features": {"scale": 0.3}},
    }

    settings: LemmaSettings
    dictionary: Dictionary
    lexicon: Lexicon
    window: Window

    def check(self, train: Corpus) -> None:
        window = [f"{attribute}[{offset}]" for attribute, offset in self._window()]
        check_without(self.settings.without, [*Features._fields, *window])
        # A file of words, lemmas and tags would otherwise be learned from its last column, without a sign.
        words, lemmas = self._words(train), self._lemmas(train)
        tokens = np.flatnonzero(self._annotated(train))[:2000]
        pairs = set(zip(words.take(tokens).strings(), lemmas.take(tokens).strings(), strict=True))
        n_alike = sum(_are_alike(word, lemma) for word, lemma in pairs)
        if len(pairs) >= 50 and n_alike < len(pairs) / 5 and "misfit" not in self.settings.allow:
            raise EslError(
                f"{train.name}: few of the answers resemble their words, so they seem to be no lemmas. Say "
                f"which column holds the lemmas, as in {option('target', 2)}, or use "
                f"{option('allow', 'misfit')}."
            )

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        self.window = self._window()
        self.dictionary, self.lexicon, learned = training.reuse("examples", lambda: self._learn(train))
        values, offsets, answers = learned.values, offsets_of(learned.sizes), learned.answers
        is_gold = np.zeros(len(values), np.int32)
        is_gold[offsets[:-1] + answers] = 1

        def rows_of(examples: Ints) -> tuple[Rows, Ints]:
            chosen = members_of(offsets, examples)
            return Rows(values[chosen], _NO_MEMBERS), is_gold[chosen]

        (family,) = self.families()
        generator = self.generator(family, TrainingRows(rows_of, len(answers), len(answers)), training)
        score_dev = None
        if dev is not None:
            held_out = self._encode(dev)

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                predicted = self._predict(frozen, held_out)
                return self.evaluate(dev, dev.with_columns(predicted)).score, {}

        problem = RankingProblem(generator.scorer, values, offsets, answers)
        yield Stage(problem, {RULES: generator}, np.arange(len(answers)), self.settings.learner, score_dev)

    def _learn(self, train: Corpus) -> tuple[Dictionary, Lexicon, _Examples]:
        """Each fold gets its candidates from the others, so that training meets new words as use will."""
        words, tokens = self._words(train), np.flatnonzero(self._annotated(train))
        dictionary, entries = Dictionary.learn(words.take(tokens), self._lemmas(train).take(tokens))
        attributes = [attribute for attribute, _ in self.window]
        lexicon = Lexicon.learn(train, attributes, self.settings.input_columns)
        layout, sentences = window_layout(self.window, lexicon), np.arange(len(train))
        contexts = token_rows(lexicon.encode(train), train.offsets, layout, sentences).values
        folds = [
            _held_out_examples(dictionary, words.take(tokens[fold]), entries[fold], contexts[tokens[fold]])
            for fold in np.array_split(np.arange(len(tokens)), min(_FOLDS, len(tokens)))
        ]
        examples = _Examples(*map(np.concatenate, zip(*folds, strict=True)))
        if len(examples.answers) == 0:
            # A learner needs an example, even where the dictionary alone settles every word.
            lone_row = np.zeros((1, examples.values.shape[1]), np.int32)
            examples = _Examples(lone_row, np.ones(1, np.int64), np.zeros(1, np.int64))
        return dictionary, lexicon, examples

    def _window(self) -> Window:
        word, *others = self.settings.input_columns
        windows = {"lower": "-2..2", "shape": "-1..1", "suffix2": "-1..1"}
        affixes = dict.fromkeys(["suffix1", "suffix3", "suffix4", "prefix2", "length"], 0)
        usual = {f"{word}.{name}": span for name, span in (windows | affixes).items()}
        usual |= dict.fromkeys(others, "-1..1")
        return checked_window(self.settings.basic_features or usual, self.settings.input_columns)

    def _words(self, corpus: Corpus) -> Column:
        return _composed(corpus[self.settings.input_columns[0]])

    def _lemmas(self, corpus: Corpus) -> Column:
        return _composed(corpus[self.settings.target_column])

    def _annotated(self, corpus: Corpus) -> Flags:
        """Whether each token has a lemma. `_` stands for none, unless the word is `_` too."""
        words, lemmas = corpus[self.settings.input_columns[0]], corpus[self.settings.target_column]
        is_given = lemmas.codes_in({"_": 0, "": 0}) != 0
        if not is_given.any():
            raise EslError(f"{corpus.name} has no answers in its {self.settings.target_column!r} column")
        return is_given | ((words.codes_in({"_": 0}) == 0) & (lemmas.codes_in({"_": 0}) == 0))

    def families(self) -> list[Family]:
        window = [replace(one, is_shared=True) for one in window_features(self.window, self.lexicon)]
        return [Family(RULES, self.dictionary.basic_features() + window)]

    @cached_property
    def _layout(self) -> Ints:
        return window_layout(self.window, self.lexicon)

    def _encode(self, corpus: Corpus) -> _Encoded:
        words = corpus[self.settings.input_columns[0]]
        candidates = self.dictionary.candidates(normalised(words.values))
        return _Encoded(corpus, words.codes, candidates, self.lexicon.encode(corpus))

    def _scored(self, generators: Generators, encoded: _Encoded) -> Iterator[tuple[Ints, Ints, Rows, Floats]]:
        """A block at a time: the tokens that have a choice, their rows' offsets, the rows and the scores."""
        corpus, words, candidates, codes = encoded
        sizes = candidates.offsets[words + 1] - candidates.offsets[words]
        for first, last in timed_blocks(len(corpus)):
            start, end = corpus.offsets[first], corpus.offsets[last]
            (inside,) = (sizes[start:end] > 1).nonzero()
            if len(inside):
                contexts = token_rows(codes, corpus.offsets, self._layout, np.arange(first, last)).values
                tokens = start + inside
                rows = _rows(candidates, words[tokens], contexts[inside])
                scores = generators[RULES].scorer.score(rows)[:, 0].copy()
                yield tokens, offsets_of(sizes[tokens]), rows, scores

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        return self._predict(self.generators, self._encode(corpus))

    def _predict(self, generators: Generators, encoded: _Encoded) -> dict[str, Column]:
        chosen = encoded.candidates.offsets[encoded.words]
        for tokens, offsets, _, scores in self._scored(generators, encoded):
            chosen[tokens] += best_rows(scores, offsets)
        return self._spelt(encoded.candidates, chosen)

    def _spelt(self, candidates: Candidates, chosen: Ints) -> dict[str, Column]:
        distinct, codes = np.unique(chosen, return_inverse=True)
        lemmas = self.dictionary.spelt(candidates, distinct)
        return {self.settings.target_column: Column(codes, lemmas).with_values(lemmas)}

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        encoded = self._encode(corpus)
        chosen, leads = encoded.candidates.offsets[encoded.words], np.full(corpus.n_tokens, np.inf)
        for tokens, offsets, _, scores in self._scored(self.generators, encoded):
            best, second = offsets[:-1] + _best_two(scores, offsets)
            chosen[tokens] += best - offsets[:-1]
            leads[tokens] = scores[best] - scores[second]
        return self._spelt(encoded.candidates, chosen), leads

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        encoded, decisions = self._encode(corpus.select([sentence])), []
        candidates = encoded.candidates
        for tokens, offsets, rows, scores in self._scored(self.generators, encoded):
            for token, first, two in zip(tokens, offsets, _best_two(scores, offsets).T, strict=False):
                lemmas = self.dictionary.spelt(candidates, candidates.offsets[encoded.words[token]] + two)
                parts = [[Part(RULES, rows, int(row))] for row in first + two]
                chosen, rival = map(Choice, lemmas, parts)
                decisions.append(Decision(int(corpus.offsets[sentence] + token), chosen, rival))
        return decisions

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        scored, correct = self._annotated(gold), self._lemmas(gold).equals(self._lemmas(predicted))
        details = {}
        if hasattr(self, "dictionary"):
            unknown = scored & (self._words(gold).codes_in(dict.fromkeys(self.dictionary.words, 0)) != 0)
            details["unknown_words"] = int(np.count_nonzero(unknown))
            details["unknown_accuracy"] = percent((correct & unknown).sum(), unknown.sum()).item()
        return Evaluation("accuracy", count_correct(correct, gold.offsets, scored), details)

    def to_state(self) -> dict[str, Any]:
        return {
            "dictionary": self.dictionary.to_state(),
            "lexicon": self.lexicon.to_state(),
            "window": self.window,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.dictionary = Dictionary.from_state(state["dictionary"])
        self.lexicon = Lexicon.from_state(state["lexicon"])
        self.window = [(attribute, int(offset)) for attribute, offset in state["window"]]


def _held_out_examples(dictionary: Dictionary, words: Column, entries: Ints, contexts: Ints) -> _Examples:
    """Of some training tokens, those that the rest of the dictionary gives their lemma and a rival."""
    rest = dictionary.counts - np.bincount(entries, minlength=len(dictionary.counts))
    candidates = dictionary.candidates(words.values, rest)
    sizes = np.diff(candidates.offsets)[words.codes]
    offsets = offsets_of(sizes)
    owners = owners_of(offsets)
    is_right = dictionary.are_right(candidates, members_of(candidates.offsets, words.codes), entries[owners])
    (right,) = (is_right & (sizes[owners] > 1)).nonzero()
    tokens = owners[right]
    rows = _rows(candidates, words.codes[tokens], contexts[tokens])
    return _Examples(rows.values, sizes[tokens], right - offsets[tokens])


def _rows(candidates: Candidates, words: Ints, contexts: Ints) -> Rows:
    """A row for each candidate of some tokens, given each token's word and its window features."""
    starts, ends = candidates.offsets[words], candidates.offsets[words + 1]
    own = candidates.features[positions_in(starts, ends)]
    return Rows(np.concatenate((own, np.repeat(contexts, ends - starts, axis=0)), axis=1), _NO_MEMBERS)


def _best_two(scores: Floats, offsets: Ints) -> Ints:
    """Of shape (2, tokens): each token's best candidate, and its second best."""
    best, others = best_rows(scores, offsets), scores.copy()
    others[offsets[:-1] + best] = -np.inf
    return np.stack((best, best_rows(others, offsets)))


def _composed(column: Column) -> Column:
    return column.with_values(normalised(column.values))


def _are_alike(word: str, lemma: str) -> bool:
    """Whether they start with the same letter, or the word holds the lemma's first three."""
    word, lemma = bare(word), bare(lemma)
    return word[:1] == lemma[:1] or (len(lemma) > 2 and lemma[:3] in word)
