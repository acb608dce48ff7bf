"""A text and its translation, made into a corpus. No TensorFlow."""
