"""Settings that TensorFlow reads once, when it is imported."""

import os

_DEFAULTS = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # Off by default on some processors, and much faster.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "HF_HUB_VERBOSITY": "error",
}


def configure_tensorflow() -> None:
    """The user's own environment wins."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
