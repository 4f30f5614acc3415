"""Annotated text as columns of integer codes, its file formats, and the catalogue of named corpora."""
