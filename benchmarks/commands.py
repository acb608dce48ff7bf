"""The time and peak memory of a command."""

import os
import subprocess
import sys
import time
from typing import Any, NamedTuple

DOCMT = [sys.executable, "-m", "docmt_tf.main"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    seconds_to_train: float  # Until training was about to start.
    log: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def measure(command: list[str], status: int = 0, **options: Any) -> Cost:
    """`status` is the one that it must exit with; `options` are those of `Popen`."""
    started, ready = time.perf_counter(), float("nan")
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )
    log = ""
    for line in process.stderr or ():
        log += line
        if "remain." in line:
            ready = time.perf_counter() - started
    _, ending, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status or "Traceback" in log:
        raise RuntimeError(log)
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, ready, log)
