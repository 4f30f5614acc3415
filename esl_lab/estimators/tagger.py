"""A sequence tagger that can stand in for sklearn-crfsuite's `CRF`."""

import pickle
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from math import ceil
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, EslWarning, suggestion
from esl_lab.estimators.base import LABEL, Estimator, coded_labels, given, input_name
from esl_lab.estimators.token_features import ColumnLayout, Token, TokenFeatures
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.tasks.tagging.sets import SetTaggingTask
from esl_lab.tasks.tagging.task import TOKENS

Sentences = Iterable[Iterable[Token]]
Labels = Iterable[Sequence[Any]]

LEARNERS = {"lbfgs": "crf", "l2sgd": "crf", "ap": "perceptron", "pa": "mira", "arow": "mira"}
"""The learner that stands in for each of CRFsuite's algorithms."""
# The learners that give no probabilities of their own get this temperature for each unit of their margin.
_TEMPERATURE_PER_MARGIN = 0.5
# A penalty shrinks a CRF's scores, so that they need a lower temperature than usual.
_PENALISED_TEMPERATURE = 1.5


class SequenceTagger(Estimator):
    """A tagger that takes what sklearn-crfsuite's `CRF` does: sentences of feature dicts or lists.

    Those of `CRF`'s parameters that are not listed here are accepted and have no effect. Every transition and
    every pair of a feature and a label can get a weight, whatever `all_possible_transitions` and
    `all_possible_states` say.

    Parameters
    ----------
    features, epochs, margin, max_length, max_templates, damping, degree, settings, random_state, numbers
        As for `TableClassifier`. With `features="basic"` no features are conjoined, as in CRFsuite.
    algorithm : str
        "lbfgs" and "l2sgd" train a CRF, "ap" the perceptron, and "pa" and "arow" MIRA. By default it is
        the perceptron, or the CRF if `c1` or `c2` is given.
    c1, c2 : float
        The CRF's L1 and L2 penalties.
    max_iterations : int
        An upper limit on `epochs`.
    min_freq : float
        Features that are seen fewer times get no weight.
    c : float
        MIRA's largest step.
    averaging : bool
        Whether to predict with the mean of the weights over training.
    verbose : bool
        Print a line for each epoch.

    Attributes
    ----------
    classes_ : list
        The sorted labels.
    state_features_, transition_features_ : dict
        The weight of each pair of a feature and a label, and of each pair of labels.
    templates_ : list
        The conjunctions of features that the model weighs.

    Examples
    --------
    >>> X, y = [[{"word": "The"}, {"word": "cat"}]] * 5, [["DT", "NN"]] * 5
    >>> SequenceTagger(algorithm="lbfgs", c1=0.1, c2=0.1).fit(X, y).predict_single(X[0])
    ['DT', 'NN']
    """

    def __init__(
        self,
        features: str = "efg",
        epochs: int = 10,
        margin: float | None = None,
        max_length: int | None = None,
        max_templates: int | None = None,
        damping: float | None = None,
        degree: int | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | None = 0,
        *,
        numbers: str = "bins",
        algorithm: str | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        min_freq: float | None = None,
        c: float | None = None,
        averaging: bool | None = None,
        verbose: bool = False,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        error_sensitive: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        model_filename: str | None = None,
        keep_tempfiles: bool | None = None,
        trainer_cls: type | None = None,
    ) -> None:
        super().__init__(
            features,
            epochs,
            margin,
            max_length,
            max_templates,
            damping,
            degree,
            settings,
            random_state,
            numbers=numbers,
        )
        self.algorithm = algorithm
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.min_freq = min_freq
        self.c = c
        self.averaging = averaging
        self.verbose = verbose
        # These have no effect. scikit-learn finds an estimator's parameters by their names.
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.error_sensitive = error_sensitive
        self.variance = variance
        self.gamma = gamma
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls

    def fit(
        self, X: Sentences, y: Labels, X_dev: Sentences | None = None, y_dev: Labels | None = None
    ) -> Self:
        """Learn from the sentences. With development data, keep the epoch that is best on it.

        Parameters
        ----------
        X
            Sentences, each a list with a dict or a list of features for each token.
        y
            Each sentence's labels.
        X_dev
            Development sentences.
        y_dev
            Their labels.

        Examples
        --------
        >>> X, y = [[{"word": "The"}, {"word": "cat"}]] * 5, [["DT", "NN"]] * 5
        >>> tagger = SequenceTagger().fit(X, y)
        """
        if (X_dev is None) != (y_dev is None):
            raise EslError("give both X_dev and y_dev, or neither")
        if self.model_filename is not None:
            message = "model_filename is neither read nor written; keep the tagger with pickle or joblib"
            warnings.warn(message, EslWarning, stacklevel=3)
        own = {
            "features": self._generator_settings(
                {"min_count": ceil(self.min_freq) if self.min_freq else None}
            ),
            "learner": self._learner_settings(has_dev=X_dev is not None),
        }
        features = TokenFeatures.read(X)
        classes, answers = coded_labels(_labels_of(features, y))
        layout = ColumnLayout.learn(features)
        train, dev = layout.corpus(features).with_columns({LABEL: answers}), None
        if X_dev is not None and y_dev is not None:
            features = TokenFeatures.read(X_dev)
            answers = Column.from_strings([str(label) for label in _labels_of(features, y_dev)])
            dev = layout.corpus(features).with_columns({LABEL: answers})
        del features
        binned, sets = list(map(input_name, layout.binned)), list(map(input_name, layout.sets))
        if sets:
            model = self._new_model(SetTaggingTask.name, train, binned, {**own, "sets": sets})
        else:
            model = self._new_model("pos", train, binned, own)
        self.model_ = model.fit(train, dev, _Printer() if self.verbose else None)
        self.classes_, self.layout_ = classes.tolist(), layout
        return self

    def _learner_settings(self, has_dev: bool) -> dict[str, Any]:
        penalties = given({"l1": self.c1, "l2": self.c2})
        algorithm = self.algorithm or ("lbfgs" if penalties else "ap")
        if algorithm not in LEARNERS:
            raise EslError(f"unknown algorithm {algorithm!r}. {suggestion(str(algorithm), LEARNERS)}")
        kind = LEARNERS[algorithm]
        if penalties and kind != "crf":
            raise EslError(f"c1 and c2 are for the algorithms lbfgs and l2sgd, and not for {algorithm}")
        if self.c is not None and kind != "mira":
            raise EslError(f"c is for the algorithms pa and arow, and not for {algorithm}")
        epochs = min(self.epochs, self.max_iterations) if self.max_iterations else self.epochs
        settings = {"kind": kind, "epochs": epochs, "max_step": self.c, "average": self.averaging}
        if any(penalties.values()) and not has_dev:
            settings["temperature"] = _PENALISED_TEMPERATURE
        return penalties | given(settings)

    def _corpus(self, X: Sentences) -> Corpus:
        check_is_fitted(self, "model_")
        return self.layout_.corpus(TokenFeatures.read(X))

    def _labels(self, tags: Sequence[str]) -> list[Any]:
        """The user's own labels, which need not be strings."""
        return [self.classes_[number] for number in self._class_numbers(tags).tolist()]

    def predict(self, X: Sentences) -> list[list[Any]]:
        """The best sequence of labels for each sentence.

        Parameters
        ----------
        X
            Sentences, each a list with a dict or a list of features for each token.

        Examples
        --------
        >>> tagger.predict([[{"word": "The"}, {"word": "cat"}]])
        [['DT', 'NN']]
        """
        corpus = self._corpus(X)
        predicted = self.model_.predict(corpus)[LABEL]
        known = self._labels(predicted.values)
        labels = [known[code] for code in predicted.codes.tolist()]
        return [labels[start:end] for start, end in pairwise(corpus.offsets.tolist())]

    def predict_single(self, xseq: Iterable[Token]) -> list[Any]:
        """The best sequence of labels for one sentence.

        Parameters
        ----------
        xseq
            One sentence, as a list with each token's features.

        Examples
        --------
        >>> tagger.predict_single([{"word": "The"}, {"word": "cat"}])
        ['DT', 'NN']
        """
        return self.predict([xseq])[0]

    def predict_marginals(self, X: Sentences) -> list[list[dict[Any, float]]]:
        """For each token of each sentence, the probability of each label. A CRF's are the most reliable.

        Parameters
        ----------
        X
            Sentences, each a list with a dict or a list of features for each token.

        Examples
        --------
        >>> sorted(tagger.predict_marginals([[{"word": "cat"}]])[0][0])
        ['DT', 'NN']
        """
        corpus, model = self._corpus(X), self.model_
        task: Any = model.task
        temperature = model.temperature or max(_TEMPERATURE_PER_MARGIN * model.settings.learner.margin, 1.0)
        sentences = task.marginals(self._corpus_for_task(corpus), temperature)
        labels = self._labels(task.tags)
        if labels == task.tags:
            return sentences
        return [[dict(zip(labels, token.values(), strict=True)) for token in tokens] for tokens in sentences]

    def predict_marginals_single(self, xseq: Iterable[Token]) -> list[dict[Any, float]]:
        """For each token of one sentence, the probability of each label.

        Parameters
        ----------
        xseq
            One sentence, as a list with each token's features.

        Examples
        --------
        >>> sorted(tagger.predict_marginals_single([{"word": "cat"}])[0])
        ['DT', 'NN']
        """
        return self.predict_marginals([xseq])[0]

    def score(self, X: Sentences, y: Labels) -> float:
        """The share of tokens that are right.

        Parameters
        ----------
        X
            Sentences, each a list with a dict or a list of features for each token.
        y
            Each sentence's labels.

        Examples
        --------
        >>> tagger.score([[{"word": "The"}, {"word": "cat"}]], [["DT", "NN"]])
        1.0
        """
        pairs = zip(chain.from_iterable(self.predict(X)), chain.from_iterable(y), strict=True)
        return float(np.mean([predicted == gold for predicted, gold in pairs]))

    @property
    def state_features_(self) -> dict[tuple[str, Any], float]:
        """The weight of each feature for each label. A conjunction is named by its parts, joined by ` & `.

        Numbers that are read by their values are not listed, as their weights are on principal components.
        """
        check_is_fitted(self, "model_")
        generator = self.model_.task.generators[TOKENS]
        scorer, family = generator.scorer.explicit(), generator.family
        columns = {input_name(name): name for name in self.layout_.columns}

        def attribute(feature: int, code: int) -> str:
            described = family.features[feature]
            column = columns.get(described.name.removesuffix("[0]"), described.name)
            return self.layout_.attribute(column, described.describe(code))

        arrays, templates = scorer.to_arrays(), scorer.conjunctions.features.tolist()
        names = [
            " & ".join(
                attribute(f, code) for f, code in zip(templates[template], codes, strict=True) if f >= 0
            )
            for template, *codes in arrays["features"].tolist()
        ]
        labels = self._labels(family.labels)
        entries = zip(*(arrays[key].tolist() for key in ("owners", "labels", "weights")), strict=True)
        return {(names[owner] or "<bias>", labels[label]): weight for owner, label, weight in entries}

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float]:
        """The weight of each label for the one that follows it."""
        check_is_fitted(self, "model_")
        task: Any = self.model_.task
        labels, weights = self._labels(task.tags), task.pair_scores().tolist()
        return {
            (previous, label): weights[row][column]
            for row, previous in enumerate(labels)
            for column, label in enumerate(labels)
        }

    @property
    def attributes_(self) -> list[str]:
        """The features that have a weight."""
        return list(dict.fromkeys(name for name, _ in self.state_features_))

    @property
    def num_attributes_(self) -> int:
        return len(self.attributes_)

    @property
    def size_(self) -> int:
        """The size of the pickled tagger, in bytes."""
        check_is_fitted(self, "model_")
        return len(pickle.dumps(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "columns_" in state:
            # Version 0.1.0 made a column of every name, and kept the labels in an array.
            state["layout_"] = ColumnLayout([str(name) for name in state.pop("columns_")])
            state["classes_"] = state["classes_"].tolist()
        super().__setstate__(state)


def _labels_of(sentences: TokenFeatures, y: Labels) -> list[Any]:
    labels = list(y)
    if np.diff(sentences.offsets).tolist() != list(map(len, labels)):
        raise EslError("X and y must have the same sentences, with a label for each token")
    return list(chain.from_iterable(labels))


class _Printer(Monitor):
    def epoch_finished(self, epoch: Epoch) -> None:
        line = f"Epoch {epoch.number}: {epoch.mistakes:,} mistakes, {epoch.seconds:.2f} s"
        print(line if epoch.dev_score is None else f"{line}, development accuracy {epoch.dev_score:.2f}")
