"""Results: what the runs of a spec scored, kept in a file that can be committed and shared."""

from esl_lab.lab.results.file import read_result
from esl_lab.lab.results.matching import are_matched, unmatched_settings

__all__ = ["are_matched", "read_result", "unmatched_settings"]
