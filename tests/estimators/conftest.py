import re
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def manual():
    """The variables that the examples of docs/scikit-learn.md leave."""
    names = {}
    text = (Path(__file__).parents[2] / "docs/scikit-learn.md").read_text(encoding="utf-8")
    for block in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(block, names)
    return names
