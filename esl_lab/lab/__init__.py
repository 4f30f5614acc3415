"""The workbench: specs, runs, studies and reports."""

import warnings

# In a notebook, MLflow and Optuna import a widget for progress bars that they are never asked to show.
warnings.filterwarnings("ignore", "IProgress not found")
