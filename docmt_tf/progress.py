"""Progress bars on standard error."""

import logging
import sys

from tqdm import tqdm


class _Bar(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> bool | None:
        self.delay = 0  # A message draws a delayed bar, and tqdm would not end that line.
        return super().display(msg, pos)


def progress_bar(total: int | None, description: str, unit: str, initial: int = 0) -> tqdm:
    """Appears only once the work takes a while, and writes rarely to a log file."""
    return _Bar(
        total=total,
        initial=initial,
        desc=description,
        unit=unit,
        disable=not logging.getLogger("docmt_tf").isEnabledFor(logging.CRITICAL),  # As in serve.
        delay=2,
        mininterval=0.5 if sys.stderr.isatty() else 30,
        maxinterval=30,
        smoothing=0.05,
        dynamic_ncols=True,
        leave=None,  # Stays on screen unless it is nested in another.
    )
