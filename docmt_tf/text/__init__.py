"""Rules on strings, as TensorFlow ops."""
