"""A tagger's templates in CRF++'s format, which Wapiti reads too, and the columns that they refer to."""

from dataclasses import replace

from esl_lab.corpus.formats import as_plain
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.dual import DualScorer
from esl_lab.model import Model
from esl_lab.tasks.columns import name_columns
from esl_lab.tasks.lexicon import Lexicon
from esl_lab.tasks.tagging.task import PAIRS, TOKENS, TaggingTask


def _tagger(model: Model) -> TaggingTask:
    task = model.task
    if not isinstance(task, TaggingTask) or PAIRS not in task.generators:
        raise EslError("CRF++ templates describe pos models and Viterbi chunk models only")
    if isinstance(task.generators[TOKENS].scorer, DualScorer):
        raise EslError("the dual solver has no templates; train with features.solver=explicit")
    return task


def crfpp_templates(model: Model) -> str:
    """Each attribute is a column. CRF++ has no damping, so every template counts alike."""
    task = _tagger(model)
    columns = list(task.lexicon.values)
    macros = {f"{name}[{offset}]": f"%x[{offset},{columns.index(name)}]" for name, offset in task.window}
    lines = [f"# Columns: {' '.join(columns)}, then the answer."]
    for number, template in enumerate(model.templates[TOKENS]):
        lines.append(f"U{number:03}:{'/'.join(macros[name] for name in template.features)}")
    return "\n".join([*lines, "B\n"])


def crfpp_columns(model: Model, corpus: Corpus) -> Corpus:
    """The corpus with the columns that `crfpp_templates` counts, and its answers if it has them."""
    task, target = _tagger(model), str(model.settings.target)
    corpus = model.inputs_of(name_columns(corpus, model.settings))
    if task.dictionary:
        raise EslError(
            "word.tags would give the training answers away; train with basic features that lack it"
        )
    lexicon = Lexicon.learn(corpus, list(task.lexicon.values), model.settings.inputs or [])
    codes = lexicon.encode(corpus)
    columns = {
        name: Column(codes[:, number], [value.replace(" ", "_") for value in values])
        for number, (name, values) in enumerate(lexicon.values.items())
    }
    answers = {target: corpus[target]} if target in corpus.columns else {}
    return as_plain(replace(corpus, columns=columns | answers, notes={}))
