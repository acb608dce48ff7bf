"""Progress bars on standard error."""

import sys

from tqdm import tqdm


def progress_bar(total: int | None, description: str, unit: str, initial: int = 0) -> tqdm:
    """Appears only once the work takes a while, and writes rarely to a log file."""
    return tqdm(
        total=total,
        initial=initial,
        desc=description,
        unit=unit,
        delay=2,
        mininterval=0.5 if sys.stderr.isatty() else 30,
        maxinterval=30,
        smoothing=0.05,
        dynamic_ncols=True,
        leave=None,  # Stays on screen unless it is nested in another.
    )
