"""Ctrl-C, SIGTERM and SIGHUP: they act soon, leave no draft, and say what becomes of the work."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator

from docmt_tf.runtime import Stopped
from docmt_tf.storage import atomic

_GRACE_SECONDS = 1.0
_TERMINATIONS = signal.SIGTERM, signal.SIGHUP

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def stopping_promptly(message: Callable[[], str] | None = None) -> Iterator[None]:
    """Python raises KeyboardInterrupt only once a graph has run, which can take minutes.

    So a thread hears of the signal too, and ends the process if nothing else has.
    """
    is_over = threading.Event()

    def take_leave() -> None:
        with contextlib.suppress(OSError):  # The terminal may be gone.
            if message:
                _log.info("%s", message())

    def watch(signals: socket.socket) -> None:
        with signals:
            while number := signals.recv(1):
                is_stop = number[0] in (signal.SIGINT, *_TERMINATIONS)
                if is_stop and not is_over.wait(_GRACE_SECONDS):
                    try:
                        atomic.abandon()
                        take_leave()
                    finally:
                        os._exit(128 + number[0])

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            listener, announcer = socket.socketpair()
            stack.enter_context(announcer).setblocking(False)
            stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(announcer.fileno()))
            threading.Thread(target=watch, args=[listener], daemon=True).start()
            for number in _TERMINATIONS:
                if signal.getsignal(number) == signal.SIG_DFL:  # Not so under nohup.
                    stack.callback(signal.signal, number, signal.signal(number, _terminate))
        try:
            yield
        except KeyboardInterrupt:
            take_leave()
            raise
        finally:
            is_over.set()


def _terminate(number: int, _: object) -> None:
    raise Stopped(number)
