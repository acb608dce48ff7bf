"""What TensorBoard shows."""

import logging
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path

import tensorflow as tf

from docmt_tf.training.dev_set import DevResult

_log = logging.getLogger(__name__)


class Summaries:
    """Without a folder, as on every worker but the chief, nothing is written."""

    def __init__(self, folder: Path | None) -> None:
        self._writer = tf.summary.create_file_writer(str(folder)) if folder else None

    def scalars(self, values: Mapping[str, float], step: int) -> None:
        for name, value in values.items():
            self._write(tf.summary.scalar, name, value, step)

    def text(self, name: str, text: str, step: int) -> None:
        # TensorBoard renders Markdown, where an indented block is shown as it is.
        block = textwrap.indent("\n".join(text.splitlines()), "    ", lambda _: True)
        self._write(tf.summary.text, name, block, step)

    def dev(self, result: DevResult, samples: str, step: int) -> None:
        """Also goes to the log."""
        self.scalars({f"dev/{name}": value for name, value in result.metrics.items()}, step)
        self.text("dev/samples", samples, step)
        _log.info("Step %d: dev %s.", step, result)

    def _write(self, summarize: Callable, name: str, value: object, step: int) -> None:
        if self._writer is None:
            return
        try:
            with self._writer.as_default():
                summarize(name, value, step)
            self._writer.flush()
        except tf.errors.OpError as error:
            _log.warning("TensorBoard summaries stop here: %s", error.message)
            self._writer = None
