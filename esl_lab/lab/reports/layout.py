"""A project's `report.yaml`: its titles, its tables, and the published figures that they quote."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.files import read_text
from esl_lab.lab.specs.layers import Layer, located
from esl_lab.lab.specs.outside import Citation
from esl_lab.lab.specs.systems import label_of
from esl_lab.lab.specs.yaml_text import parse_yaml
from esl_lab.metrics.significance import level_margin
from esl_lab.validation import Section, validate

LAYOUT_FILE = "report.yaml"
PAPERS = "papers"
"""What `include` calls the package's own file, which holds the tables of the two papers."""
PAPERS_FILE = Path(__file__).parents[1] / "published.yaml"

HEADINGS = {
    "name": "System",
    "published": "Published",
    "published_precision": "Published precision",
    "published_recall": "Published recall",
    "published_baseline": "Published baseline",
    "published_error_reduction": "Published error reduction",
    "score": "Score",
    "dev_score": "Development score",
    "precision": "Precision",
    "recall": "Recall",
    "baseline": "Baseline",
    "error_reduction": "Error reduction",
    "difference": "Difference",
    "p": "p",
    "verdict": "Verdict",
    "epochs": "Best epoch",
    "seconds": "Seconds",
    "templates": "Templates",
    "data": "Data",
}
"""What a table's column can show, besides its rows' own `text`, each with its default heading."""
_DEFAULT_COLUMNS = ["name", "published", "score", "baseline", "difference", "verdict", "data"]


def _as_text(value: Any) -> Any:
    """YAML reads a title such as 2024 as a number."""
    return str(value) if isinstance(value, int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]


class Figure(Citation):
    """What a paper printed for one system."""

    error_reduction: float | None = None
    """In percent, against the row's baseline."""


def _as_figure(value: Any) -> Any:
    return {"score": value} if isinstance(value, int | float) else value


class Entry(Section):
    """A system of one of the project's specs, or another author's that is only `cited`."""

    spec: Text = ""
    system: Text = ""
    variant: Text = ""
    mean_of: list[Text] = Field(default_factory=list)
    """In the place of `spec`: several, over which the system's scores are averaged."""
    cited: Text = ""
    """In the place of `system`: the name, in `results.csv`, of a system that we did not build."""
    corpus: Text = ""
    """It chooses among the corpora of a spec that has several."""
    task: str = ""
    metric: str = ""
    """With `task` and `corpus`, this gives the figure a row of `results.csv` before anything has run."""
    published: Annotated[Figure, BeforeValidator(_as_figure)] | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those of the published system, by dotted key. A build that has others is not comparable with it."""
    same_data: bool = False
    """The figure is for this very corpus, though the catalogue calls that a stand-in or another split."""
    not_comparable: Text = ""
    """Any other reason why no score of ours can be set against the figure."""
    also_beside: list[Text] = Field(default_factory=list)
    """Other systems on the corpus, beside which `esl run` and `results.csv` give the figure for reference."""

    @model_validator(mode="after")
    def _names_one_system(self) -> Self:
        if bool(self.system) == bool(self.cited):
            raise SettingsError("system", "name a system of a spec here, or another author's under cited")
        if self.cited and not self.published:
            raise SettingsError("published", "a cited system needs its published score")
        if self.system and not (self.spec or self.mean_of):
            raise SettingsError("spec", "name the spec that has this system, here or for the whole table")
        return self

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.task, self.corpus, self.system or self.cited, "" if self.cited else self.variant

    @property
    def is_replication(self) -> bool:
        return bool(self.system and self.published)


class TableRow(Entry):
    text: dict[str, Text] = Field(default_factory=dict)
    """Cells that are written out, by the key of their column."""
    baseline: Entry | None = None
    varies: list[str] = Field(default_factory=list)
    """Patterns for the settings, besides the feature generator, in which the pair is meant to differ."""
    stand_in: Entry | None = None
    """What the scorecard points to while the row is not run."""
    improved: Entry | None = None
    """Our own version of the system, for the scorecard's summary."""

    @model_validator(mode="before")
    @classmethod
    def _lend_to_other_entries(cls, values: Any) -> Any:
        """A baseline is in the row's own spec and variant, unless it names another spec."""
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        for key in ("baseline", "stand_in", "improved"):
            other = {"system": values[key]} if isinstance(values.get(key), str) else values.get(key)
            if isinstance(other, Mapping) and "spec" not in other:
                shared = ("spec", "mean_of", "variant", "corpus", "task", "metric", "same_data")
                values[key] = {name: values[name] for name in shared if name in values} | dict(other)
        return values


class Claim(Section):
    """That the system of one row beats another; or, without a row, something that no figure can settle."""

    row: Text = ""
    see: Text = ""
    """For a claim without a row: a spec that bears on it."""
    against: Text = ""
    """Another row of the table. By default it is the row's baseline."""
    measure: Literal["score", "time"] = "score"
    varies: list[str] = Field(default_factory=list)
    not_comparable: Text = ""


def _as_columns(value: Any) -> Any:
    """Each column's group and heading, from a list of keys or from a mapping of keys to headings."""
    if isinstance(value, list):
        value = {str(key): HEADINGS.get(str(key), key) for key in value}
    if not isinstance(value, Mapping):
        return value
    return {key: heading if isinstance(heading, list) else ["", heading] for key, heading in value.items()}


class TableLayout(Section):
    title: Text
    caption: Text = ""
    source: Text = ""
    """Where its published figures were printed."""
    spec: Text = ""
    """For the rows that name none."""
    columns: Annotated[dict[str, tuple[Text, Text]], BeforeValidator(_as_columns)] = Field(
        default=_as_columns(_DEFAULT_COLUMNS), validate_default=True
    )
    rows: dict[str, TableRow] = Field(min_length=1)
    """By the name that readers see."""
    notes: list[Text] = Field(default_factory=list)
    claims: dict[str, Claim] = Field(default_factory=dict)
    filter_curves: bool = False
    """Plot the filters of those rows that filter and rank."""

    @model_validator(mode="before")
    @classmethod
    def _lend_spec_to_rows(cls, values: Any) -> Any:
        if not isinstance(values, Mapping) or not isinstance(values.get("rows"), Mapping):
            return values
        rows = {}
        for name, row in values["rows"].items():
            row = {"system": row} if isinstance(row, str) else row
            rows[name] = {"spec": values.get("spec", "")} | row if isinstance(row, dict) else row
        return {**values, "rows": rows}

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        known = [*HEADINGS, *dict.fromkeys(key for row in self.rows.values() for key in row.text)]
        for key in self.columns:
            if key not in known:
                raise SettingsError("columns", f"unknown column {key!r}. {suggestion(key, known)}")
        if not self.columns:
            raise SettingsError("columns", "give at least one column")
        for text, claim in self.claims.items():
            for name in filter(None, [claim.row, claim.against]):
                if name not in self.rows:
                    problem = f"the table has no row {name!r}. {suggestion(name, self.rows)}"
                    raise SettingsError(f"claims.{text}", problem)
            if not claim.row:
                if not claim.not_comparable:
                    raise SettingsError(f"claims.{text}", "name its row, or say why it is not_comparable")
                continue
            row = self.rows[claim.row]
            other = self.rows[claim.against] if claim.against else row.baseline
            if not (other and other.published and row.published):
                problem = "a claim needs a row with a published figure, and a baseline or `against` with one"
                raise SettingsError(f"claims.{text}", problem)
        return self

    @property
    def entries(self) -> Iterator[Entry]:
        for row in self.rows.values():
            yield row
            if row.baseline:
                yield row.baseline

    @property
    def is_replication(self) -> bool:
        return any(entry.is_replication for entry in self.entries)


class ComparisonLayout(Section):
    """One system against some baselines, in every spec that has both."""

    title: Text
    caption: Text = ""
    system: Text
    against: list[Text] = Field(min_length=1)


class SpecLayout(Section):
    title: Text = ""
    caption: Text = ""


_EFG_AGAINST_BASELINES = {
    "efg_minus_baselines": {
        "title": "Does EFG beat manual templates and kernels?",
        "system": "efg",
        "against": ["manual", "kernel"],
    }
}


class Layout(Section):
    title: Text = "Results"
    introduction: Text = ""
    own_heading: Text = "Findings"
    """Of the section with the tables that replicate nothing."""
    terms: dict[str, Text] = Field(default_factory=dict)
    names: dict[str, Text] = Field(default_factory=dict)
    """What readers see in the place of a system's or a variant's name."""
    specs: dict[str, SpecLayout] = Field(default_factory=dict)
    tables: dict[str, TableLayout] = Field(default_factory=dict)
    comparisons: dict[str, ComparisonLayout] = Field(default=_EFG_AGAINST_BASELINES, validate_default=True)
    margins: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """For each metric, the points within which two systems are level."""
    same_text: dict[str, list[Text]] = Field(default_factory=dict)
    """Groups of corpora that share their text, and so count once in a test across corpora."""
    embed_in: list[str] = Field(default_factory=list)
    """Markdown files whose marked tables `esl report` keeps up to date."""

    @model_validator(mode="after")
    def _has_file_names_for_keys(self) -> Self:
        for section in ("tables", "comparisons"):
            for name in getattr(self, section):
                if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name):
                    problem = f"{name!r} names files, so use only letters, digits, _ and -"
                    raise SettingsError(section, problem)
        return self

    def margin(self, metric: str) -> float:
        return self.margins.get(metric, level_margin(metric))

    def name(self, system: str, variant: str = "") -> str:
        """A system as readers see it."""
        return label_of(self.names.get(system, system), self.variant_name(variant))

    def variant_name(self, variant: str) -> str:
        # A grid's point spells its values as JSON does.
        return self.names.get(variant, variant.replace("=null", "=none"))

    @property
    def figures(self) -> list[Entry]:
        return [entry for table in self.tables.values() for entry in table.entries if entry.published]

    @property
    def replicating_specs(self) -> list[str]:
        return list(dict.fromkeys(entry.spec for entry in self.figures if entry.system and entry.spec))

    def figure_for(self, task: str, corpus: str, system: str, variant: str = "") -> Entry | None:
        """The figure of that very system, or else one that lists it under `also_beside`."""
        on_corpus = [entry for entry in self.figures if entry.key[:2] == (task, corpus)]
        own = [entry for entry in on_corpus if entry.key[2:] == (system, variant)]
        lent = [entry for entry in on_corpus if {system, label_of(system, variant)} & set(entry.also_beside)]
        return next(iter(own + lent), None)


def project_layout(root: Path) -> Layout:
    """Without a `report.yaml`, a project's report has its specs' tables under their own names."""
    path = root / LAYOUT_FILE
    return read_layout(path) if path.exists() else Layout()


def read_layout(path: Path) -> Layout:
    """The file, laid over those that it includes. A table, term or name replaces one with the same key."""
    layers = _layers_of(path, within=[])
    values: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.values.items():
            earlier = values.get(key)
            is_added = isinstance(earlier, dict) and isinstance(value, dict)
            values[key] = {**values[key], **value} if is_added else value
    try:
        # A key under which everything is commented out has no value.
        return validate(Layout, {key: value for key, value in values.items() if value is not None})
    except SettingsError as error:
        raise located(error, layers) from None


def _layers_of(path: Path, within: list[Path]) -> list[Layer]:
    if path.resolve() in within:
        raise EslError(f"{path} ends up including itself")
    text = read_text(path)
    values = parse_yaml(text, str(path)) or {}
    if not isinstance(values, dict):
        raise EslError(f"{path} must map keys such as title and tables to their values")
    included = values.pop("include", None) or []
    layers = []
    for name in included if isinstance(included, list) else [included]:
        other = PAPERS_FILE if name == PAPERS else path.parent / str(name)
        layers += _layers_of(other, [*within, path.resolve()])
    return [*layers, Layer(str(path), values, text)]
