"""From corpora to batches of windows."""
