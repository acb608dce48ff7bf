"""Beam search, scoring and the document decoder."""
