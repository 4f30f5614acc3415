"""Which specs a project has, and which of their systems need to run."""

from pathlib import Path

from esl_lab.errors import EslError
from esl_lab.home import project_root
from esl_lab.lab.results.updating import record_result, why_not_recorded
from esl_lab.lab.specs import Spec, load_specs

SPECS_FOLDER = "experiments"


def project_spec_files() -> list[Path]:
    """Those in the project's `experiments/`, but for any that says `report: false`."""
    folder = project_root() / SPECS_FOLDER
    paths = sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])
    # Tuned settings are laid over their spec, and editors leave hidden files.
    paths = [path for path in paths if not path.stem.endswith(".tuned") and not path.name.startswith(".")]
    reported = [path for path in map(_from_here, paths) if any(spec.report for spec in load_specs(path))]
    if not reported:
        raise EslError(
            f"{folder} has no spec to report. Write one: esl init FILE -o {SPECS_FOLDER}/NAME.yaml"
        )
    return reported


def project_specs() -> list[Spec]:
    """The project's reported specs, with one for each corpus that a file lists.

    Examples
    --------
    >>> names = [spec.name for spec in analysis.project_specs()]
    """
    return [spec for path in project_spec_files() for spec in load_specs(path) if spec.report]


def _from_here(path: Path) -> Path:
    """Messages are shorter with a relative path."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def systems_to_run(spec: Spec) -> list[str]:
    """The names of those whose stored figures are missing or out of date.

    The result file is rewritten on the way, with the spec's notes and cited figures as they are now.
    """
    if reason := why_not_recorded(spec):
        raise EslError(f"{spec.path} cannot have a result, because {reason}")
    wanted = {(row.name, row.variant) for row in spec.rows}
    stale = [
        system.system
        for system in record_result(spec, []).systems
        if system.key in wanted and (system.out_of_date or not (system.runs or system.cited))
    ]
    return list(dict.fromkeys(stale))
