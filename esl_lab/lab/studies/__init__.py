"""Hyperparameter studies with Optuna, on development data only."""

import re
from pathlib import Path

from esl_lab.home import esl_home


def study_folder(*names: str) -> Path:
    """Under `ESL_HOME/studies`, whatever characters the names hold."""
    return esl_home().joinpath("studies", *(re.sub(r"[^\w.-]|^\.", "_", name)[-100:] for name in names))
