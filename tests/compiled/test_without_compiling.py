"""Kernels as plain Python, which is how a student steps through them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from esl_lab import Model
from esl_lab.lab.identity.probe_corpus import probe_corpora

FITS = [
    ("chunk", "chunks", {"features": {"kind": "efg", "trees": 1, "max_templates": 3}}),
    ("clause", "clauses", {"features": "basic"}),
    ("lemma", "lemmas", {"features": "basic"}),
    ("parse", "treebank", {"features": "basic", "labeller": None}),
]


def outcomes():
    found = []
    for task, layout, settings in FITS:
        train, dev = (corpus.select(np.arange(2)) for corpus in probe_corpora(layout))
        model = Model(task, learner={"epochs": 2}, **settings).fit(train)
        found.append([[epoch.mistakes for epoch in model.history], model.tag(dev)])
    return found


@pytest.mark.slow
def test_plain_python_learns_what_compiled_code_does():
    script = "import json, tests.compiled.test_without_compiling as this; print(json.dumps(this.outcomes()))"
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == outcomes()
