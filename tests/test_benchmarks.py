import subprocess
import sys

import pytest

from benchmarks.__main__ import ON_REQUEST, RESULTS, USUAL
from benchmarks.inputs import first
from benchmarks.measuring import esl
from benchmarks.pages import cell
from esl_lab import EslError
from esl_lab.corpus.catalogue import load_corpus


def benchmarks(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=RESULTS.parents[1], capture_output=True, text=True)


def rows_of(path):
    """Of the page's first table."""
    table = next(part for part in path.read_text(encoding="utf-8").split("\n\n") if part.startswith("|"))
    names, _, *rows = ([text.strip() for text in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(names, row, strict=True)) for row in rows]


@pytest.mark.slow
def test_a_quick_trial_writes_each_sections_tables(tmp_path):
    # The others start many more processes.
    sections = [
        *USUAL,
        *(name for name in ON_REQUEST if name in ("solvers", "confidence", "long_inputs", "reading")),
    ]
    done = benchmarks(*sections, "--quick", "--output", tmp_path)
    assert done.returncode == 0, done.stderr
    tables = {name: rows_of(tmp_path / f"{name}.md") for name in sections}
    assert all(tables.values())
    for row in (*tables["matrix"], *tables["defaults"], *tables["peers"]):
        assert float(row["score"]) > 90
    assert tables["peers"][0]["system"].startswith("python-crfsuite")
    assert [row["target, s"] for row in tables["targets"]] == ["0.3", "1.2"]


def test_an_unknown_section_is_refused_before_any_work():
    done = benchmarks("matrix", "matrices")
    assert done.returncode and "unknown section 'matrices'" in done.stderr and not done.stdout


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(EslError, match="unknown command"):
        esl("nothing")


def test_an_input_is_the_fewest_whole_sentences():
    part = first(load_corpus("sample").train, 100)
    assert part.offsets[-2] < 100 <= part.n_tokens


def test_measurements_keep_three_figures():
    values = [1234567.0, 12.345, 0.0123, 4005, "97.30"]
    assert list(map(cell, values)) == ["1,230,000", "12.3", "0.012", "4,005", "97.30"]
