"""Sphinx's settings for the site. Its source is the repository, so that pages can link to the reports."""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

project = "ESL Lab"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "reports/**.md", "benchmarks/results/*.md"]
# Without these, Sphinx would walk through every installed package.
exclude_patterns = [".*", "site"]
# Headings get GitHub's anchors, so that one link serves both places.
myst_heading_anchors = 4
# Reports and benchmarks are reached by links and not by the menu, and their tables start at a second level.
suppress_warnings = ["toc.not_included", "myst.header"]
nitpicky = True
# Quotation marks and double dashes in prose are often things to type.
smartquotes = False

html_theme = "furo"
html_title = project
html_show_copyright = False
html_copy_source = False


def add_menu(app: Sphinx, name: str, source: list[str]) -> None:
    """The README's table of pages is the menu. On GitHub, a directive for it would show as code."""
    if name != root_doc:
        return
    manual = source[0].partition("\n## Manual\n")[2]
    for caption, cell in re.findall(r"^\| (.+?) \| (\[.*) \|$", manual, re.MULTILINE):
        pages = "\n".join(re.findall(r"\]\((.+?)\.md\)", cell))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    """A web server opens `index.html`, where GitHub opens the README."""
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_menu)
    app.connect("build-finished", add_index)
