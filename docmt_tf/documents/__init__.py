"""Corpora and users' files as plain text. Nothing here imports TensorFlow."""
