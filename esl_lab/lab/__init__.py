"""The workbench: specs, runs, studies and reports."""
