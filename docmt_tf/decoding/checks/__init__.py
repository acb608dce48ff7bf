"""Finds what may be wrong with a translation, from its text and its source alone."""
