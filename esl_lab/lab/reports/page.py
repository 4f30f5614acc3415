"""The HTML report: one file that loads nothing else."""

from importlib.resources import files

import jinja2

from esl_lab.lab.reports.markup import Link, Part, Plot, Table, TemplateList, Terms

_KINDS = {"part": Part, "table": Table, "plot": Plot, "terms": Terms, "templates": TemplateList, "link": Link}


def render_page(report: Part) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["a"] = lambda value, kind: isinstance(value, _KINDS[kind])
    source = files("esl_lab.lab.reports").joinpath("page.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(report=report) + "\n"
