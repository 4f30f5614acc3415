"""Projects: making a new one, and what its DVC pipeline needs besides running specs and writing reports."""
