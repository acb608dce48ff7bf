"""Lets SIGTERM and Ctrl-C wait for a checkpoint."""

import signal
import threading
from typing import Any, Self


class TrainingInterrupted(KeyboardInterrupt):
    """Training was asked to stop, and has saved."""

    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.signal_number = signal_number


class StopRequests:
    """Notes the first signal. A second one acts as it usually does."""

    def __init__(self) -> None:
        self.received = 0
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        self.received = number
        signal.signal(number, self._previous[number])
