"""Writes exports for TF Serving, and runs them as it does."""
