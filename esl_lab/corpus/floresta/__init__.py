"""Corpora that are derived from the constituency trees of Floresta Sintá(c)tica's Bosque."""

from esl_lab.corpus.floresta.chunks import derive_corpus

__all__ = ["derive_corpus"]
