"""Metrics, contrastive sets and the comparison of systems."""
