"""A tagger's templates in CRF++'s format, which Wapiti reads too, and the columns that they refer to."""

from dataclasses import replace

from esl_lab.corpus.conversion import CorpusLike
from esl_lab.corpus.formats import as_plain
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.model import Model
from esl_lab.tasks.lexicon import Lexicon
from esl_lab.tasks.tagging.dictionary import SUFFIX, TagDictionary
from esl_lab.tasks.tagging.task import PAIRS, TOKENS, TaggingTask


def _tagger(model: Model) -> TaggingTask:
    task = model.task
    if not isinstance(task, TaggingTask) or PAIRS not in task.generators:
        raise EslError("CRF++ templates describe pos models and Viterbi chunk models only")
    if not task.settings.features.has_explicit_features:
        raise EslError("the dual solver has no templates; train with features.solver=explicit")
    return task


def crfpp_templates(model: Model) -> str:
    """A tagger's templates, as the text of a CRF++ template file.

    Each attribute is a column. CRF++ has no damping, so every template counts alike.

    Parameters
    ----------
    model
        A fitted model.

    Examples
    --------
    >>> text = crfpp_templates(model)
    """
    task = _tagger(model)
    columns = list(task.lexicon.values)
    macros = {f"{name}[{offset}]": f"%x[{offset},{columns.index(name)}]" for name, offset in task.window}
    lines = [f"# Columns: {' '.join(columns)}, then the answer."]
    if task.settings.has_vectors:
        lines.append("# The model also has a dense block, which CRF++ cannot express.")
    for number, template in enumerate(model.templates[TOKENS]):
        lines.append(f"U{number:03}:{'/'.join(macros[name] for name in template.features)}")
    return "\n".join([*lines, "B\n"])


def crfpp_columns(model: Model, corpus: CorpusLike) -> Corpus:
    """The corpus with the columns that `crfpp_templates` counts, and its answers if it has them.

    Parameters
    ----------
    model
        A fitted model.
    corpus
        The sentences, with or without their answers.

    Examples
    --------
    >>> for_crfpp = crfpp_columns(model, dev)
    """
    task, target = _tagger(model), str(model.settings.target)
    corpus = model.inputs_of(model.named(corpus))
    readable = list(model.settings.inputs or [])
    if task.dictionary:
        readable.append(readable[0] + SUFFIX)
        corpus = corpus.with_columns({readable[-1]: _word_classes(task, task.dictionary, corpus)})
    lexicon = Lexicon.learn(corpus, list(task.lexicon.values), readable)
    codes = lexicon.encode(corpus)
    columns = {
        name: Column(codes[:, number], ["_".join(value.split()) or "_" for value in values])
        for number, (name, values) in enumerate(lexicon.values.items())
    }
    answers = {target: corpus[target]} if target in corpus.columns else {}
    return as_plain(replace(corpus, columns=columns | answers, notes={}))


def _word_classes(task: TaggingTask, dictionary: TagDictionary, corpus: Corpus) -> Column:
    """`word.tags`. The training data gets them from its other folds, as they would give its answers away."""
    words = corpus[task.settings.input_columns[0]]
    if task.settings.target_column in corpus.columns and corpus.n_tokens:
        tags = task.known_tags(corpus, task.marker_in(corpus)).codes
        own, held_out = TagDictionary.learn(words, tags, task.tags)
        if own == dictionary:
            return held_out
    return dictionary.describe(words)
