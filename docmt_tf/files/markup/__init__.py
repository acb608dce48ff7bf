"""Inline tags, which are taken out of a sentence and follow its words into the translation."""
