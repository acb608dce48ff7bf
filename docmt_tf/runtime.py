"""The process: how TensorFlow is started in it, its cores, and how a signal ends it."""

import contextlib
import functools
import importlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator

from docmt_tf.errors import UserError

_DEFAULTS = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # Off by default on some processors, and much faster.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "HF_HUB_VERBOSITY": "error",
}


class Stopped(KeyboardInterrupt):
    """A signal has asked the command to stop. The exit status tells which."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.signal_number = signal_number


def configure_tensorflow() -> None:
    """The user's own environment wins."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def import_tensorflow() -> None:
    """Release 2.22 logs some lines before it has read TF_CPP_MIN_LOG_LEVEL. This drops those."""
    if "tensorflow" not in sys.modules:
        with without_log(rb"WARNING: All log messages before absl|[IWE]0000 "):
            importlib.import_module("tensorflow")


def refuse_forked_process() -> None:
    """A fork copies TensorFlow's thread pools without their threads, so its work would hang."""
    if _first_user() != os.getpid():
        raise UserError(
            "This process was forked after a model was loaded, and TensorFlow cannot run in it. "
            "Load the model only after the fork, start workers with multiprocessing's 'spawn', "
            "or share the Translator between threads."
        )


@functools.cache
def _first_user() -> int:
    return os.getpid()


@contextlib.contextmanager
def without_log(beginning: bytes) -> Iterator[None]:
    """Drops the lines of standard error that begin so, unless the user has asked for the log."""
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "3" or not sys.stderr:
        yield
        return
    standard_error = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            log.seek(0)
            os.write(2, re.sub(rb"(?m)^(?:%s).*\n" % beginning, b"", log.read()))


def core_count() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
