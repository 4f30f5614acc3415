"""Everything under `reports/`, built from the result files and the published figures alone."""
