"""Parallel text, as its publishers ship it."""
