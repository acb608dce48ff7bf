"""Token ids: the vocabulary, windows, and the tensors that hold them."""
