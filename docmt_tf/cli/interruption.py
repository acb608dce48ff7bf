"""Ctrl-C during a translation: it acts soon, and says what becomes of the work."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator

_GRACE_SECONDS = 1.0

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def stopping_promptly(message: Callable[[], str]) -> Iterator[None]:
    """Python raises KeyboardInterrupt only once a graph has run, which can take minutes.

    So a thread hears of the signal too, and ends the process if nothing else has.
    """
    is_over = threading.Event()

    def watch(signals: socket.socket) -> None:
        with signals:
            while number := signals.recv(1):
                if number[0] == signal.SIGINT and not is_over.wait(_GRACE_SECONDS):
                    _log.info("%s", message())
                    os._exit(128 + signal.SIGINT)

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            listener, announcer = socket.socketpair()
            stack.enter_context(announcer).setblocking(False)
            stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(announcer.fileno()))
            threading.Thread(target=watch, args=[listener], daemon=True).start()
        try:
            yield
        except KeyboardInterrupt:
            _log.info("%s", message())
            raise
        finally:
            is_over.set()
