"""Finds the words that need context, with no rules about the language."""
