"""Results: what the runs of a spec scored, kept in a file that can be committed and shared."""

from esl_lab.lab.results.file import read_result

__all__ = ["read_result"]
