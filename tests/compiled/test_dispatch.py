import os
import subprocess
import sys

import numpy as np
import pytest

from esl_lab.compiled import cache
from esl_lab.compiled.kernels import kernel

GROW = "from esl_lab.compiled.memory import *; import numpy as np\n"
COUNT_COMPILED = """
from numba.core import event
with event.install_recorder("numba:compile") as recorder:
    {}
print(sorted({{e.data["dispatcher"].__name__ for _, e in recorder.buffer}} & {{"allocate", "grown"}}))
"""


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


def test_later_processes_reuse_both_bodies_and_entries(tmp_path):
    def compiled_by(statement):
        code = GROW + COUNT_COMPILED.format(statement)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()

    allocating = "assert len(allocate(np.arange(3), 9)) == 9"
    growing = "assert list(grown(np.arange(3), 9)[:3]) == [0, 1, 2]"
    assert compiled_by(allocating) == "['allocate']"
    # The entry comes after its body has been loaded for another kernel.
    assert compiled_by(f"{growing}; {allocating}") == "['grown']"
    assert compiled_by(f"{allocating}; {growing}") == "[]"


def test_the_cache_follows_a_module_that_is_imported_from_its_package():
    assert "esl_lab.compiled.plain_lanes" in cache._imported_by("esl_lab.compiled.lanes")
