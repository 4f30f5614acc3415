"""Which of a file's columns a model reads, and which it predicts."""

from collections.abc import Sequence

from esl_lab.corpus.alignment import is_numbered
from esl_lab.corpus.formats import TREEBANK_ALIASES, TREEBANK_COLUMNS, as_plain
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.settings import Settings

_USUAL_NAMES = ("word", "pos", "chunk")
_NUMBER = "token_number"
_BLIND_COLUMNS = TREEBANK_COLUMNS[:6]
"""Those of a CoNLL-X file without heads. Numbered plain columns look the same."""


def settle_columns(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> Settings:
    """The settings with `columns`, `inputs` and `target` spelt out for this annotated corpus."""
    if _is_blind(corpus) and not defaults.also_predicted:
        if settings.columns or not (settings.target or defaults.target in _BLIND_COLUMNS):
            corpus = _as_plain(corpus)
        elif not settings.target:
            raise EslError(
                f"{corpus.name} has six columns and numbered tokens, so it may be CoNLL-X without heads, or "
                "plain columns. Say where its answers are: --target 4 for CoNLL-X, --target 6 for the last."
            )
    names = _names(corpus, settings, defaults)
    if settings.target:
        target = _find(settings.target, names, "target")
    elif corpus.is_treebank and defaults.treebank_target and defaults.target not in names:
        target = defaults.treebank_target
    elif defaults.target in names or not corpus.is_plain:
        target = defaults.target
    else:
        target = names[-1]
    if target not in names or len(names) == 1:
        raise EslError(
            f"{corpus.name} has no answers: its columns are {', '.join(names)}. Add a {target!r} column, "
            "or name the one to predict with --target."
        )
    answers = (target, *defaults.also_predicted)
    if settings.inputs:
        inputs = [_find(name, names, "inputs") for name in settings.inputs if name not in settings.lexicons]
    else:
        usual = defaults.plain_inputs if corpus.is_plain else defaults.treebank_inputs
        candidates = [name for name in names if name not in (*answers, _NUMBER)]
        if defaults.placeholders:
            values = {
                name: column.values for name, column in zip(names, corpus.columns.values(), strict=False)
            }
            candidates = [
                n
                for n in candidates
                if n == "word" or not defaults.placeholders.issuperset(values.get(n, [n]))
            ]
        inputs = [name for name in candidates if usual is None or name in usual] or candidates[:1]
        if set(inputs) & set(settings.predicted):
            # Gold lemmas or morphology would give a predicted tag away.
            inputs = inputs[:1]
    # Tasks take their first input for the word.
    inputs.sort(key=lambda name: name != "word")
    inputs = list(dict.fromkeys([*inputs, *settings.predicted, *settings.lexicons]))
    if taken := [name for name in settings.lexicons if name in names]:
        raise SettingsError(f"lexicons.{taken[0]}", f"{corpus.name} already has a column of that name")
    if leaked := [name for name in inputs if name in answers]:
        raise SettingsError("inputs", f"{leaked[0]!r} is what the model predicts")
    return settings.model_copy(update={"columns": names, "inputs": inputs, "target": target})


def _is_blind(corpus: Corpus) -> bool:
    return corpus.is_treebank and tuple(corpus.columns) == _BLIND_COLUMNS


def _as_plain(corpus: Corpus) -> Corpus:
    return as_plain(corpus.renamed([str(n + 1) for n in range(len(corpus.columns))]))


def _names(corpus: Corpus, settings: Settings, defaults: ColumnDefaults) -> list[str]:
    names = list(corpus.columns)
    given = settings.columns
    if corpus.is_named:
        return _treebank_names(names, given) if corpus.is_treebank else names
    if given:
        if len(given) != len(names) or len(set(given)) != len(given):
            raise SettingsError("columns", f"{corpus.name} needs {len(names)} different names, not {given}")
        usual = [TREEBANK_ALIASES.get(name.lower(), name.lower()) for name in given]
        known = [own if own in TREEBANK_COLUMNS else name for name, own in zip(given, usual, strict=True)]
        return known if len(set(known)) == len(known) else list(given)
    if defaults.also_predicted:
        # A relation that passed for an input would give the head away.
        raise EslError(
            f"{corpus.name} is not CoNLL-X or CoNLL-U, so its columns need names, "
            "as in --columns word,pos,head,deprel"
        )
    usual = [_USUAL_NAMES[i] if i < len(_USUAL_NAMES) else f"col{i + 1}" for i in range(len(names))]
    if len(names) == 1:
        return usual
    if len(names) > 2 and is_numbered(corpus):
        usual = [_NUMBER, *_USUAL_NAMES, *usual[len(_USUAL_NAMES) + 1 :]][: len(names)]
    wanted = settings.target or names[-1]
    position = names.index(wanted) if wanted in names else usual.index(wanted) if wanted in usual else -1
    if position == -1 and wanted != defaults.target:
        raise SettingsError("target", f"no column {wanted!r}. {suggestion(wanted, [*usual, *names])}")
    target = defaults.target if wanted in names else wanted
    named = [f"col{i + 1}" if name == target else name for i, name in enumerate(usual)]
    named[position] = target
    return named


def _treebank_names(names: list[str], given: Sequence[str] | None) -> list[str]:
    extra = [name for name in given or () if name not in TREEBANK_COLUMNS]
    numbered = iter(extra)
    unnamed = [name for name in names if name.startswith("col") and name not in extra]
    return [next(numbered, name) if name in unnamed else name for name in names]


def _find(name: str, names: list[str], key: str) -> str:
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    for spelling in (name, name.lower(), TREEBANK_ALIASES.get(name.lower())):
        if spelling in names:
            return spelling
    raise SettingsError(key, f"no column {name!r}. {suggestion(name, names)}")


def name_columns(corpus: Corpus, settings: Settings) -> Corpus:
    """The corpus with its columns named as in training, with or without its answers."""
    columns, target = settings.columns or [], settings.target
    inputs = [name for name in settings.inputs or () if name not in settings.lexicons]
    given = settings.given_inputs
    # A model of numbered plain columns takes six of them for its own, with or without their answers.
    is_own = len(columns) in (6, 7) and columns[0] != "word" and tuple(columns[:6]) != _BLIND_COLUMNS
    if is_own and _is_blind(corpus):
        corpus = _as_plain(corpus)
    if corpus.is_treebank:
        corpus = corpus.renamed(_treebank_names(list(corpus.columns), columns))
    elif not corpus.is_named:
        if _NUMBER in columns and not is_numbered(corpus):
            columns = [name for name in columns if name != _NUMBER]
        layouts = (
            columns,
            [name for name in columns if name != target],
            [name for name in columns if name != target and name not in settings.predicted],
            inputs,
            [*inputs, str(target)],
            given,
        )
        layout = next((names for names in layouts if len(names) == len(corpus.columns)), None)
        if corpus.n_tokens == 0:
            return Corpus.from_sentences([[]] * len(corpus), inputs)
        if layout is None:
            raise EslError(
                f"{corpus.name} has {len(corpus.columns)} column{'s' * (len(corpus.columns) > 1)}, but the "
                f"model reads {', '.join(given)} and was trained on {', '.join(columns)}"
                + ". For a sentence on each line, use --lines."
                * (len(given) == 1)
            )
        corpus = corpus.renamed(layout)
    for name in given:
        if name not in corpus.columns:
            raise EslError(f"{corpus.name} has no {name!r} column, which the model reads")
    return corpus
