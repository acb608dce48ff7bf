"""Lets many requests share one backend. A row's reply never depends on the rest of its batch.

A running batch cannot be interrupted, so short calls have a lane of their own beside the long ones.
"""

import collections
import concurrent.futures
import copy
import dataclasses
import itertools
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from docmt_tf.backends.backend import Backend, Options, Reply, for_each, in_calls
from docmt_tf.backends.sections import load_of, shares
from docmt_tf.web import metrics

_Result = TypeVar("_Result")

_SHORT_CALL = 32  # In sentences, like the next.
_LARGEST_BATCH = 240  # Seconds of work, after which another file gets its turn.
_GATHERING_SECONDS = 0.05
_CHAT_PAUSE_SECONDS = 10.0  # For so long after a short call, long ones leave a worker free.


class BackendError(Exception):
    """The model or its servers have failed, which is no fault of the client's."""


class AbandonedError(Exception):
    """Nobody wants the result any more."""


@dataclasses.dataclass
class Progress:
    """Of one request."""

    total: int = 0
    done: int = 0  # It counts context too.
    is_abandoned: bool = False

    @property
    def share(self) -> float:
        return min(self.done / max(self.total, 1), 0.99)


@dataclasses.dataclass
class _Call:
    documents: list[str]
    options: list[str]
    # None if a batch with others has failed.
    replies: concurrent.futures.Future[list[Reply] | None] = dataclasses.field(
        default_factory=concurrent.futures.Future
    )


class _Lane:
    def __init__(self, name: str, backend: Backend, threads: int, width: Callable[[], int]) -> None:
        """`width` tells how many batches may run at the moment."""
        self._name, self._backend, self._width = name, backend, width
        self._change = threading.Condition()
        self._waiting: collections.deque[_Call] = collections.deque()
        self._running: list[int] = []  # The calls of each batch.
        self._crowd = 0  # The calls in hand when the last batch ended.
        self._is_closed = False
        self._gathering = threading.Lock()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def submit(self, calls: Sequence[_Call]) -> None:
        with self._change:
            if self._is_closed:
                raise AbandonedError
            self._waiting += calls
            self._change.notify_all()

    def close(self) -> None:
        with self._change:
            self._is_closed = True
            while self._waiting:
                self._waiting.pop().replies.set_exception(AbandonedError())
            self._change.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while not self._is_closed:
            self._run(self._gathered())

    def _gathered(self) -> list[_Call]:
        """Clients that were just answered tend to come back, so it waits briefly for as many."""
        with self._gathering, self._change:
            self._change.wait_for(
                lambda: self._is_closed or (self._waiting and len(self._running) < self._width())
            )
            expected = self._crowd // self._width()
            self._change.wait_for(lambda: len(self._waiting) >= expected, _GATHERING_SECONDS)
            fair = math.ceil(max(self._crowd, self._in_hand) / self._width())
            first = itertools.islice(self._waiting, fair)
            batches = in_calls(
                first, lambda x: _load(x.documents), self._backend.sentences_per_call
            )
            batch = [self._waiting.popleft() for _ in next(batches, [])]
            self._running.append(len(batch))
            return batch

    @property
    def _in_hand(self) -> int:
        return len(self._waiting) + sum(self._running)

    def _run(self, batch: list[_Call]) -> None:
        if not batch:
            return
        metrics.BATCH_CALLS.labels(self._name).observe(len(batch))
        documents = [text for call in batch for text in call.documents]
        options = [text for call in batch for text in call.options]
        failure = None
        try:
            replies = iter(_guarded(self._backend, documents, options if any(options) else ""))
        except BackendError as error:
            failure = error
        with self._change:
            self._crowd = self._in_hand
            self._running.remove(len(batch))
            self._change.notify_all()
        for call in batch:
            if not failure:
                call.replies.set_result([*itertools.islice(replies, len(call.documents))])
            elif len(batch) > 1:
                call.replies.set_result(None)
            else:
                call.replies.set_exception(failure)


class Batcher:
    _last_short_call = -math.inf  # To any model, as they share the cores.

    def __init__(self, backend: Backend) -> None:
        """`backend` must be warm, so that its copy shares the traced graph."""
        self.workers = workers = backend.workers
        self.worker = copy.copy(backend)  # The lanes bring their own threads.
        self.worker.workers = 1
        self.worker.sentences_per_call = min(backend.sentences_per_call // workers, _LARGEST_BATCH)
        self._short = _Lane("short", self.worker, workers, lambda: workers)
        self._long = _Lane("long", self.worker, workers, self._workers_for_long_calls)

    def translate(self, documents: Sequence[str], options: Sequence[str]) -> list[Reply]:
        calls = [
            _Call([documents[at] for at in share], [options[at] for at in share])
            for share in shares(documents, self.workers)
        ]
        if is_short := _load(documents) <= _SHORT_CALL:
            Batcher._last_short_call = time.monotonic()
        (self._short if is_short else self._long).submit(calls)
        # Alone, only the call that made its batch fail fails again.
        return [
            reply
            for call in calls
            for reply in call.replies.result()
            or _guarded(self.worker, call.documents, call.options)
        ]

    def close(self) -> None:
        self._short.close()
        self._long.close()

    def _workers_for_long_calls(self) -> int:
        is_chatting = time.monotonic() - Batcher._last_short_call < _CHAT_PAUSE_SECONDS
        return max(self.workers - is_chatting, 1)


class BatchedBackend(Backend):
    """What one request sees of a `Batcher`."""

    def __init__(self, batcher: Batcher, progress: Progress) -> None:
        self._batcher, self._progress, worker = batcher, progress, batcher.worker
        self.config, self.option_names = worker.config, worker.option_names
        self.workers = batcher.workers
        self.sentences_per_call = worker.sentences_per_call * batcher.workers

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        self._check_wanted()
        each = for_each(documents, options)
        replies = self._batcher.translate(documents, each)
        if "formality=poll" not in each[0].split("\n"):
            self._progress.done += sum(text.count("\n") + 1 for text in documents)
        return replies

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
        self._check_wanted()
        return _guarded(self._batcher.worker.word_links, sources, targets)

    def _check_wanted(self) -> None:
        if self._progress.is_abandoned:
            raise AbandonedError


def _guarded(call: Callable[..., _Result], *rows: Sequence[str]) -> _Result:
    try:
        return call(*rows)
    except Exception as error:
        raise BackendError from error


def _load(documents: Sequence[str]) -> float:
    return sum(load_of(line) for document in documents for line in document.split("\n"))
