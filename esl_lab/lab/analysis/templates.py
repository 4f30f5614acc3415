"""What a model learned: its templates, and the features under them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from esl_lab.corpus.conversion import CorpusLike, as_corpus
from esl_lab.errors import EslError, suggestion
from esl_lab.features.generator import Generator
from esl_lab.model import Model


def generators_of(model: Model, family: str | None) -> dict[str, Generator]:
    """The generator of one family of parts, or of all."""
    generators = model.task.generators
    if family is not None and family not in generators:
        raise EslError(f"the model has no family {family!r}. {suggestion(family, generators)}")
    return dict(generators) if family is None else {family: generators[family]}


def _explicit_generators(model: Model, family: str | None) -> dict[str, Generator]:
    generators = generators_of(model, family)
    for generator in generators.values():
        # The dual solver is refused here, before any work is done.
        generator.scorer.explicit()
    return generators


def template_table(model: Model, family: str | None = None) -> pd.DataFrame:
    """For each template: its `gain` in EFG, number of `features`, and share of its family's weight `mass`.

    Parameters
    ----------
    model
        A fitted model.
    family
        One kind of part, such as "tokens" or "arcs".

    Examples
    --------
    >>> table = analysis.template_table(model)
    """
    tables = []
    for name, generator in _explicit_generators(model, family).items():
        arrays, templates = generator.scorer.to_arrays(), generator.templates
        owners = arrays["features"][:, 0]
        mass = np.bincount(owners[arrays["owners"]], np.abs(arrays["weights"]), len(templates))
        columns = {
            "family": name,
            "template": [str(template) for template in templates],
            "length": [len(template.features) for template in templates],
            "gain": np.array([template.gain for template in templates], float),
            "features": np.bincount(owners, minlength=len(templates)),
            "mass": mass / (mass.sum() or 1),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def template_losses(
    model: Model, corpus: CorpusLike, family: str | None = None, top: int | None = None
) -> pd.DataFrame:
    """`template_table`, with the score that is `lost` when each template's weights are zeroed.

    Nothing is retrained, so this is how much the model leans on a template, and not how well it could do
    without.

    Parameters
    ----------
    model
        A fitted model.
    corpus
        The corpus to score on. Each row costs one prediction of it.
    family
        One kind of part, such as "tokens" or "arcs".
    top
        Keep to this many templates, those with the most weight.

    Examples
    --------
    >>> table = analysis.template_losses(model, dev, top=3)
    """
    table = template_table(model, family)
    numbers = table.groupby("family").cumcount()
    table = table.nlargest(top or len(table), "mass")
    corpus = as_corpus(corpus)
    score, losses = model.score(corpus), {}
    for name, rows in table.groupby("family"):
        generator = model.task.generators[name]
        arrays = generator.scorer.to_arrays()
        # One copy of the weights serves every template, which is zeroed in it and then put back.
        spare: Any = generator.scorer.with_arrays(arrays)
        keys, templates = (
            spare.conjunctions.keys_of(arrays["features"]),
            arrays["features"][arrays["owners"], 0],
        )
        for index in rows.index:
            its = templates == numbers[index]
            owners, labels, weights = (arrays[key][its] for key in ("owners", "labels", "weights"))
            spare.store.assign(keys, owners, labels, np.zeros_like(weights))
            losses[index] = score - model.with_generators({name: replace(generator, scorer=spare)}).score(
                corpus
            )
            spare.store.assign(keys, owners, labels, weights)
    table = table.assign(lost=pd.Series(losses, dtype=float))
    return table.sort_values("lost", ascending=False, kind="stable", ignore_index=True)


def heaviest_features(
    model: Model,
    top: int = 20,
    family: str | None = None,
    template: str | None = None,
    label: str | None = None,
) -> pd.DataFrame:
    """The weights that are largest, of either sign, perhaps under one template or for one label only.

    Parameters
    ----------
    model
        A fitted model.
    top
        How many rows to keep.
    family
        One kind of part, such as "tokens" or "arcs".
    template
        Keep to one template, such as "pos[0]".
    label
        Keep to one label, in the model's own scheme.

    Examples
    --------
    >>> table = analysis.heaviest_features(model, top=5, label="B-NP")
    """
    generators = _explicit_generators(model, family)
    known_templates = {str(t): t.features for generator in generators.values() for t in generator.templates}
    known_labels = dict.fromkeys(
        name for generator in generators.values() for name in generator.family.labels
    )
    wanted = None if template is None else sorted(template.split())
    if template is not None and wanted not in [sorted(text.split()) for text in known_templates]:
        raise EslError(f"the model has no template {template!r}. {suggestion(template, known_templates)}")
    if label is not None and label not in known_labels:
        raise EslError(f"the model has no label {label!r}. {suggestion(label, known_labels)}")
    rows = []
    for name, generator in generators.items():
        arrays, labels = generator.scorer.to_arrays(), generator.family.labels
        origins, weights = arrays["features"][arrays["owners"]], arrays["weights"]
        template_fits = np.array(
            [wanted in (None, sorted(str(t).split())) for t in generator.templates], bool
        )
        label_fits = np.array([label in (None, known) for known in labels])
        fitting = np.flatnonzero(template_fits[origins[:, 0]] & label_fits[arrays["labels"]])
        rows += [
            (name, generator.describe(origins[at]), labels[arrays["labels"][at]], float(weights[at]))
            for at in fitting[np.argsort(-np.abs(weights[fitting]), kind="stable")[:top]]
        ]
    rows.sort(key=lambda row: -abs(row[-1]))
    return pd.DataFrame(rows[:top], columns=["family", "feature", "label", "weight"])


def _conjunctions(model: Model) -> dict[tuple[str, frozenset[str]], tuple[str, float | None]]:
    """The text and gain of each template of several features, by its family and those features."""
    return {
        (family, frozenset(template.features)): (str(template), template.gain)
        for family, templates in model.templates.items()
        for template in templates
        if len(template.features) > 1
    }


def compare_templates(induced: Model, manual: Model) -> pd.DataFrame:
    """Both models' conjunctions, and where each is `found`.

    A manual one that EFG missed may still lie `within` a longer induced one.

    Parameters
    ----------
    induced
        A model whose templates EFG chose.
    manual
        A model with manual templates.

    Examples
    --------
    >>> manual = Model("chunk", features="manual").fit(train)
    >>> table = analysis.compare_templates(model, manual)
    """
    ours, theirs = _conjunctions(induced), _conjunctions(manual)
    rows = []
    for key, (text, gain) in (theirs | ours).items():
        found = "induced only" if key not in theirs else "both" if key in ours else "manual only"
        longer = (
            other for (family, names), (other, _) in ours.items() if family == key[0] and names > key[1]
        )
        rows.append((key[0], text, found, gain, next(longer, "") if found == "manual only" else ""))
    table = pd.DataFrame(rows, columns=["family", "template", "found", "gain", "within"])
    return table.astype({"gain": float}).sort_values(
        ["found", "gain"], ascending=[True, False], ignore_index=True
    )


def recurring_templates(models: Iterable[Model]) -> pd.DataFrame:
    """In how many of the models, such as those of a corpus's folds, each conjunction occurs.

    Parameters
    ----------
    models
        Fitted models of one task.

    Examples
    --------
    >>> models = [Model("chunk").fit(train.split(2, fold)[0]) for fold in (0, 1)]
    >>> table = analysis.recurring_templates(models)
    """
    found = [_conjunctions(model) for model in models]
    rows = []
    for key, count in Counter(key for conjunctions in found for key in conjunctions).items():
        texts, gains = zip(*(conjunctions[key] for conjunctions in found if key in conjunctions), strict=True)
        rows.append((key[0], texts[0], count, count / len(found), np.array(gains, float).mean()))
    table = pd.DataFrame(rows, columns=["family", "template", "models", "share", "gain"])
    return table.sort_values(["models", "gain"], ascending=False, ignore_index=True)
