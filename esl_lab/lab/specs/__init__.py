"""Specs: the YAML files that say which systems to compare on which corpus."""

from esl_lab.lab.specs.loading import Spec, load_spec, load_specs, with_only

__all__ = ["Spec", "load_spec", "load_specs", "with_only"]
