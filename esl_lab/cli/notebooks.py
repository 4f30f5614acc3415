"""`esl notebooks`."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from esl_lab.errors import EslError
from esl_lab.home import project_root

_PACKAGE = Path(__file__).parents[1]


def own_notebooks() -> Path:
    """The project's `notebooks/`, with a copy of each built-in notebook that it lacks."""
    from esl_lab.lab.projects.scaffold import NOTEBOOKS

    built_in = next(
        folder for folder in (_PACKAGE / "notebooks", _PACKAGE.parent / "notebooks") if folder.is_dir()
    )
    folder = project_root() / "notebooks"
    # A project from `esl init` has notebooks about its own specs, and the papers' would only clutter it.
    if any((folder / name).exists() for name in NOTEBOOKS):
        return folder
    folder.mkdir(exist_ok=True)
    for path in built_in.glob("*.ipynb"):
        if not (folder / path.name).exists():
            shutil.copyfile(path, folder / path.name)
    return folder


def command(
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port. If it is taken, a near one is used.")
    ] = 8888,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page.")] = True,
    allow_root: Annotated[
        bool, Option("--allow-root", help="JupyterLab refuses to run as root without it.")
    ] = False,
) -> None:
    """Open the notebooks in JupyterLab, on this machine only, until Ctrl-C."""
    folder = own_notebooks()
    # The kernels start in notebooks/, and must find the same project as this command did.
    (folder.parent / ".esl").mkdir(exist_ok=True)
    options = [
        f"--ServerApp.root_dir={folder.parent}",
        f"--LabApp.default_url=/lab/tree/notebooks/{min(folder.glob('*.ipynb')).name}",
        "--ip=127.0.0.1",
        f"--port={port}",
        # Ctrl-C ends this command too, so nobody would be left to answer its question.
        "--ServerApp.answer_yes=True",
        # JupyterLab would otherwise ask the internet for news, updates and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        *([] if browser else ["--no-browser"]),
        *(["--allow-root"] if allow_root else []),
    ]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options])
    try:
        status = server.wait()
    finally:
        server.terminate()
    if status:
        raise EslError("JupyterLab stopped with the error above")
