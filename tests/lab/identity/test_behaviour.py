"""The fingerprints pin what training produces, and follow edits to the library but not to its wording."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import esl_lab
from esl_lab.features import selection, tree
from esl_lab.features.generators import BUILT_IN_GENERATORS
from esl_lab.lab.identity import behaviour
from esl_lab.lab.identity.probes import PROBES, probes_for, run_probe
from esl_lab.lab.identity.settings import self_contained
from esl_lab.tasks import METHODS, TASKS

RECORDED = json.loads(behaviour.RECORDED_FILE.read_bytes())["fingerprints"]


def marked(name):
    """A dense block compiles each task a second time, and a kernel has thousands of templates."""
    is_slow = name.endswith("dense block") or name in ("parse with kernel", "coref with kernel")
    return pytest.param(name, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize("name", list(map(marked, PROBES)))
def test_the_library_behaves_as_recorded(name):
    for step in PROBES[name]:
        # A probe that raised would be hashed as such, and would then see nothing.
        outcome = step()
        assert not isinstance(outcome, dict) or outcome.get("scores", [0, {}])[1].get("score", 0) < 100
    assert run_probe(name) == RECORDED[name], "if you meant to change this, run: esl fingerprints --record"


def test_every_task_method_and_generator_has_probes():
    for task in TASKS:
        assert task in behaviour.REVISIONS
        for method in METHODS.get(task, [None]):
            for kind in BUILT_IN_GENERATORS:
                given = {"features": kind} | ({"method": method} if method else {})
                assert set(probes_for(task, self_contained(task, given)[0])) <= set(PROBES)


class OtherProcessor:
    """numpy, but with the last bit of each logarithm and exponential moved up or down."""

    def __getattr__(self, name):
        def inexact(values):
            exact = getattr(np, name)(values)
            bits = exact.view(f"i{exact.itemsize}")
            moved = (bits + bits // 7 % 3 - 1).view(exact.dtype)
            return np.where(exact == exact.round(), exact, moved)

        return inexact if name in ("log", "log2", "exp") else getattr(np, name)


@pytest.mark.parametrize("name", [name for name in PROBES if name.endswith("efg")])
@pytest.mark.slow
def test_the_last_bits_of_log_and_exp_do_not_count(name, monkeypatch):
    # The kernels are compiled first, with the real numpy.
    expected = run_probe(name)
    for module in (selection, tree):
        monkeypatch.setattr(module, "np", OtherProcessor())
    assert run_probe(name) == expected


def test_the_recorded_fingerprints_are_trusted_while_the_source_is_the_same(monkeypatch):
    monkeypatch.setattr(behaviour, "source_hash", lambda: behaviour._recorded()["source"])
    monkeypatch.setattr(behaviour, "_was_edited_after_start", lambda: False)
    monkeypatch.setattr(behaviour, "run_probe", pytest.fail)
    assert behaviour.fingerprints(["pos"]) == {"pos": RECORDED["pos"]}


def test_a_processor_that_breaks_a_tie_otherwise_is_compared_with_itself(monkeypatch, tmp_path):
    monkeypatch.setattr(behaviour, "_cache_file", lambda name, source: tmp_path / source / name)
    monkeypatch.setattr(behaviour, "_was_edited_after_start", lambda: False)
    monkeypatch.setattr(behaviour, "_probed_here", lambda name, source: "mine" if source != "real" else "new")
    behaviour.probed_on_this_machine("pos", behaviour._recorded()["source"])
    for edit, expected in {"comment": RECORDED["pos"], "real": "new"}.items():
        monkeypatch.setattr(behaviour, "source_hash", lambda edit=edit: edit)
        assert behaviour.fingerprints(["pos"]) == {"pos": expected}


PRINT_BEHAVIOURS = """
from esl_lab.lab.identity.behaviour import behaviour_of
from esl_lab.lab.identity.settings import self_contained

for task, kind in [("chunk", "efg"), ("chunk", "manual"), ("pos", "manual")]:
    print(behaviour_of(task, self_contained(task, {"features": kind})[0]))
"""


@pytest.mark.slow
def test_an_uncommitted_edit_changes_only_what_it_affects(tmp_path, edit):
    package = tmp_path / "esl_lab"
    shutil.copytree(Path(esl_lab.__file__).parent, package)

    def behaviours():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-c", PRINT_BEHAVIOURS]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    def changed():
        return [now != then for now, then in zip(behaviours(), before, strict=True)]

    before = behaviours()
    edit(package / "tasks/tagging/pos.py", "class PosTask", "# A comment.\nclass PartOfSpeechTask")
    (package / "tasks/tagging/pos.py").rename(package / "tasks/tagging/moved.py")
    edit(package / "tasks/__init__.py", "tagging.pos:PosTask", "tagging.moved:PartOfSpeechTask")
    assert changed() == [False, False, False]
    edit(package / "tasks/tagging/chunk.py", "self.settings.sharing**", "(self.settings.sharing / 2) ** ")
    assert changed() == [True, True, False]
