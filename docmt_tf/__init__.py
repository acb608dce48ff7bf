"""Document-level machine translation with TensorFlow."""

__version__ = "0.1.0"
