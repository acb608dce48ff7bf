"""How TensorFlow is started: the settings that it reads once, and its log."""

import importlib
import os
import re
import sys
import tempfile

_DEFAULTS = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # Off by default on some processors, and much faster.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "HF_HUB_VERBOSITY": "error",
}
_START_UP_LOG = re.compile(rb"(?m)^(?:WARNING: All log messages before absl|[IWE]0000 ).*\n")


def configure_tensorflow() -> None:
    """The user's own environment wins."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def import_tensorflow() -> None:
    """Release 2.22 logs some lines before it has read TF_CPP_MIN_LOG_LEVEL. This drops those."""
    if (
        "tensorflow" in sys.modules
        or os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3"
        or not sys.stderr
    ):
        return
    standard_error = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            importlib.import_module("tensorflow")
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            log.seek(0)
            os.write(2, _START_UP_LOG.sub(b"", log.read()))
