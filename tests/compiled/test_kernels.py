import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from esl_lab.compiled import cache
from esl_lab.compiled.interrupts import call_uninterrupted
from esl_lab.compiled.kernels import kernel
from esl_lab.tasks.tagging.problem import pair_rows

PRELUDE = """
import numpy as np
from numba.core import event
from esl_lab.compiled.memory import allocate, grown
from esl_lab.compiled.table import KeyTable
"""
LIST_COMPILED = """
with event.install_recorder("numba:compile") as recorder:
    {}
print(sorted({{e.data["dispatcher"].__name__ for _, e in recorder.buffer}} & {{"allocate", "grown"}}))
"""


def start(code, cache_folder, **options):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_folder)}
    command = [sys.executable, "-c", PRELUDE + code]
    return subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE, **options)


def output_of(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return output.strip()


@kernel
def factorial(number):
    return 1 if number < 2 else number * factorial(number - 1)


@kernel
def halved(number, shown=False):
    if shown:
        print("halving", number)
    if number % 2:
        raise ValueError("odd", number)
    return number // 2


@kernel
def quartered(number):
    return np.full(1, halved(halved(number), shown=True))


def test_kernels_recurse_print_and_raise_through_their_callers(capsys):
    assert factorial(5) == 120
    assert quartered(12) == [3]
    assert capsys.readouterr().out == "halving 6\n"
    with pytest.raises(ValueError, match="'odd', 3"):
        quartered(6)


@pytest.mark.slow
def test_a_later_process_compiles_nothing(tmp_path):
    code = LIST_COMPILED.format("assert list(grown(np.arange(3), 9)[:3]) == [0, 1, 2]")
    assert output_of(start(code, tmp_path)) == "['allocate', 'grown']"
    assert output_of(start(code, tmp_path)) == "[]"


@pytest.mark.slow
def test_processes_that_compile_for_different_types_at_once_keep_all_their_work(tmp_path):
    types = ["int8", "int16", "float32", "float64"]
    call = "print(allocate(np.zeros(0, '{}'), 3).dtype)"
    processes = [start(call.format(name), tmp_path) for name in types]
    assert list(map(output_of, processes)) == types
    again = LIST_COMPILED.format("; ".join(map(call.format, types)))
    assert output_of(start(again, tmp_path)).split() == [*types, "[]"]


@pytest.mark.slow
def test_an_edit_to_a_callee_in_another_file_reaches_its_caller(tmp_path):
    shutil.copytree(Path(cache.__file__).parents[1], tmp_path / "esl_lab")
    code = "print(len(KeyTable.empty(1).words))"
    assert output_of(start(code, tmp_path / "cache", cwd=tmp_path)) == "32"
    callee = tmp_path / "esl_lab/compiled/memory.py"
    callee.write_text(callee.read_text().replace("start : start + length]", "start : start + length // 2]"))
    assert output_of(start(code, tmp_path / "cache", cwd=tmp_path)) == "16"


def test_a_cache_folder_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert output_of(start("print(len(allocate(np.arange(3), 9)))", tmp_path / "file" / "cache")) == "9"


def test_each_layout_of_an_array_is_read_rightly():
    numbers = np.arange(6, dtype=np.int32)
    frozen = numbers.copy()
    frozen.flags.writeable = False
    for array in (numbers, numbers[::-2], frozen):
        assert pair_rows(array).values.ravel().tolist() == array.tolist()


def test_ctrl_c_waits_for_the_end_of_a_call():
    finished = []

    def interrupted():
        signal.raise_signal(signal.SIGINT)
        finished.append(True)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call_uninterrupted(interrupted, ())
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert finished


def test_the_cache_follows_a_module_that_is_imported_from_its_package():
    assert "esl_lab.compiled.plain_lanes" in cache._imported_by("esl_lab.compiled.lanes")
