"""Searches for the best structure. They see scores, never words or features."""
