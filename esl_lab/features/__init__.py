"""Feature generators: they score rows of basic features, and know no task."""
