"""Token ids: the vocabulary, context windows and training batches."""
