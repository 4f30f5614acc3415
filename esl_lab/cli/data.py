"""`esl data`."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from esl_lab.cli.options import (
    Allow,
    AsJson,
    Columns,
    Encoding,
    Inputs,
    Language,
    Target,
    TaskOption,
    settings_from,
)
from esl_lab.errors import EslError
from esl_lab.text_tables import text_table

app = Typer(add_completion=False, rich_markup_mode=None)

CorpusName = Annotated[str, Argument(metavar="NAME", help="A catalogued corpus.")]
Folder = Annotated[Path | None, Option("--path", metavar="FOLDER", help="Where your copy of the corpus is.")]


@app.callback(invoke_without_command=True)
def catalogue(context: Context) -> None:
    """List, fetch and check corpora."""
    if context.invoked_subcommand is None:
        list_corpora()


@app.command("list")
def list_corpora(as_json: AsJson = False) -> None:
    """The catalogued corpora, and where each is."""
    from esl_lab.corpus.catalogue import CORPORA, find_entry

    rows = [
        {
            "name": e.name,
            "tasks": ", ".join(e.tasks),
            "data": e.status,
            "where": e.whereabouts(),
            "title": e.title,
        }
        for e in map(find_entry, CORPORA)
    ]
    print(json.dumps(rows, indent=2) if as_json else text_table(rows, left=rows[0]))


@app.command()
def show(name: CorpusName) -> None:
    """A corpus's split, licence, citation and addresses."""
    from esl_lab.corpus.catalogue import find_entry

    entry = find_entry(name)
    facts = {
        "tasks": ", ".join(entry.tasks),
        "data": entry.status,
        "split": entry.split,
        "gold columns": ", ".join(entry.gold_columns),
        "licence": entry.licence,
        "citation": entry.citation,
        "where": entry.whereabouts(),
        "to supply it": entry.supply,
    }
    print(entry.title, *(f"{key}: {value}" for key, value in facts.items() if value), sep="\n")
    for source in entry.sources:
        print(f"{source.name}: {source.url or 'no address'}\n  checksum of the contents: {source.sha256}")


@app.command()
def fetch(
    names: Annotated[list[str], Argument(metavar="NAME...", help="Catalogued corpora.")],
    path: Folder = None,
) -> None:
    """Download what is missing, check it, and print each corpus's size."""
    from esl_lab.corpus.catalogue import find_entry

    for entry in [find_entry(name) for name in names]:
        splits = entry.splits(path)
        sizes = [f"{part} {len(c):,} sentences, {c.n_tokens:,} tokens" for part, c in splits.parts().items()]
        print(f"{entry.name} ({splits.status}): {'; '.join(sizes)}")


@app.command()
def export(
    name: CorpusName,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Gets train.txt, dev.txt and test.txt.")],
    fold: Annotated[int, Option(metavar="N", help="Which fold, if the corpus has folds.")] = 0,
    path: Folder = None,
) -> None:
    """Write a corpus's splits as files for `esl train` or for other tools."""
    from esl_lab.corpus.catalogue import load_corpus
    from esl_lab.corpus.formats import render_corpus
    from esl_lab.files import atomic_write

    parts = load_corpus(name, path, fold).parts()
    files = {folder / f"{part}.txt": render_corpus(corpus).encode() for part, corpus in parts.items()}
    for target, data in files.items():
        if target.exists() and target.read_bytes() != data:
            raise EslError(f"{target} exists and holds something else. Remove it, or choose another folder.")
    for target, data in files.items():
        with atomic_write(target) as file:
            file.write(data)
        print(target)


@app.command()
def check(
    file: Annotated[Path, Argument(metavar="FILE", help="A corpus of your own.")],
    task: TaskOption = None,
    train: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also report new labels and sentences shared with this file."),
    ] = None,
    columns: Columns = None,
    inputs: Inputs = None,
    target: Target = None,
    allow: Allow = None,
    encoding: Encoding = "utf-8",
    language: Language = None,
    as_json: AsJson = False,
) -> None:
    """Report a file's format, counts, labels and problems. It fails if the file cannot be trained on."""
    from esl_lab.cli.compilation import announcing_compilation
    from esl_lab.corpus.formats import read_corpus
    from esl_lab.corpus.formats.annotations import SpanWarning
    from esl_lab.inspection import inspect_corpus

    given = settings_from(None, columns=columns, inputs=inputs, target=target, allow=allow)
    with announcing_compilation():
        training = read_corpus(train, encoding, language) if train else None
        with warnings.catch_warnings(record=True) as notes:
            corpus = read_corpus(file, encoding, language)
        found = inspect_corpus(corpus, task, given, training)
    for note in notes:
        if note.category is SpanWarning:
            found.warnings.append(str(note.message))
        else:
            warnings.warn(note.message, stacklevel=1)
    print(json.dumps(asdict(found), indent=2, ensure_ascii=False) if as_json else found.text())
    if found.errors:
        raise EslError(found.errors[0])
