"""`esl results`."""

import sys

from esl_lab.cli.options import Corpora, Overrides, SpecArgument


def command(spec: SpecArgument, overrides: Overrides = None, corpora: Corpora = None) -> None:
    """Write a spec's result file from the runs that MLflow holds, without training.

    Unlike `esl run`, it also takes runs of a library that behaved otherwise, and marks them as out of date.
    """
    from esl_lab.errors import EslError
    from esl_lab.lab.results.recovery import finished_runs
    from esl_lab.lab.results.updating import record_and_say, why_not_recorded
    from esl_lab.lab.specs import load_specs

    for chosen in load_specs(spec, overrides or (), corpora=corpora or ()):
        if reason := why_not_recorded(chosen):
            raise EslError(f"{chosen.name} has no result file, because {reason}")
        records = finished_runs(chosen)
        if not records:
            raise EslError(f"no finished run has the settings and data of {chosen.name}. Try: esl run {spec}")
        print(record_and_say(chosen, records), file=sys.stderr)
