"""Keeps a job's finished calls on disk, so that the same command goes on where it was killed.

A job that starts again reads its input from the top and makes the same calls. Those that are on
disk cost nothing, so no layout has a state to save, and every later batch is as it would have been.
"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from docmt_tf.backends.backend import Backend, Options, Reply
from docmt_tf.storage.disk_cache import Cache, entry_name

_DAYS_KEPT = 30  # Of a job that nobody took up again.

_log = logging.getLogger(__name__)


class Journal:
    def __init__(self, cache_dir: Path, job: str) -> None:
        jobs = cache_dir / "unfinished"
        Cache(jobs).evict(most_days=_DAYS_KEPT)
        self._cache = Cache(
            jobs / entry_name(ascii(job).encode()),
            "This job cannot be resumed (%s). Set --cache_dir.",
        )
        self._knows_backend = True
        self._has_resumed = False
        self._written: set[str] = set()

    @property
    def is_working(self) -> bool:
        return self._knows_backend and self._cache.is_working

    def around(self, backend: Backend) -> Backend:
        if fingerprint := backend.fingerprint():
            return _JournaledBackend(backend, fingerprint, self)
        self._knows_backend = False
        return backend

    def read(self, key: str) -> list[Reply] | None:
        if not (content := self._cache.read(key)):
            return None
        replies = [Reply(*fields) for fields in json.loads(content)]
        if not (self._has_resumed or key in self._written):
            self._has_resumed = True
            _log.info("Resuming: what this command has translated before is kept.")
        return [
            reply._replace(alternatives=[list(map(tuple, line)) for line in reply.alternatives])  # type: ignore[arg-type]
            for reply in replies
        ]

    def write(self, key: str, replies: Sequence[Reply]) -> None:
        self._written.add(key)
        self._cache.write(key, json.dumps(replies).encode())

    def discard(self) -> None:
        self._cache.clear()


class _JournaledBackend(Backend):
    """A reply is found again only for the same text, options, weights, search and code."""

    def __init__(self, backend: Backend, fingerprint: str, journal: Journal) -> None:
        self.config, self.sentences_per_call = backend.config, backend.sentences_per_call
        self.option_names, self.workers = backend.option_names, backend.workers
        self._backend, self._fingerprint, self._journal = backend, fingerprint, journal

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
        return self._backend.word_links(sources, targets)

    def fingerprint(self) -> str:
        return self._fingerprint

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        key = entry_name(json.dumps([self._fingerprint, options, documents]).encode())
        replies = self._journal.read(key)
        if replies is None:
            replies = self._backend(documents, options)
            self._journal.write(key, replies)
        else:
            self._backend.pass_over(documents)
        return replies
