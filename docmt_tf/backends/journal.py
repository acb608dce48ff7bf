"""Keeps a job's finished calls on disk, so that the same command goes on where it was killed.

A job that starts again reads its input from the top and makes the same calls. Those that are on
disk cost nothing, so no layout has a state to save, and every later batch is as it would have been.
"""

import contextlib
import json
import logging
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from docmt_tf.backends.backend import Backend, Options, Reply
from docmt_tf.storage import atomic
from docmt_tf.storage.integrity import checksum, sealed, unsealed

_DAYS_KEPT = 30  # Of a job that nobody took up again.

_log = logging.getLogger(__name__)


class Journal:
    """One that cannot be written or read only costs time."""

    def __init__(self, cache_dir: Path, job: str) -> None:
        self._folder = cache_dir / "unfinished" / checksum(ascii(job).encode())[:32]
        self._has_resumed = False
        self._written: set[str] = set()
        self.is_working = True
        with contextlib.suppress(OSError):
            for other in self._folder.parent.iterdir():
                if time.time() - other.stat().st_mtime > _DAYS_KEPT * 24 * 3600:
                    shutil.rmtree(other, ignore_errors=True)

    def around(self, backend: Backend) -> Backend:
        if fingerprint := backend.fingerprint():
            return _JournaledBackend(backend, fingerprint, self)
        self.is_working = False
        return backend

    def read(self, key: str) -> list[Reply] | None:
        try:
            replies = [Reply(*fields) for fields in json.loads(unsealed(self._folder / key))]
        except (OSError, ValueError):
            return None
        if not (self._has_resumed or key in self._written):
            self._has_resumed = True
            _log.info("Resuming: what this command has translated before is kept.")
        return [
            reply._replace(alternatives=[list(map(tuple, line)) for line in reply.alternatives])  # type: ignore[arg-type]
            for reply in replies
        ]

    def write(self, key: str, replies: Sequence[Reply]) -> None:
        self._written.add(key)
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # It holds the user's text.
            atomic.write_bytes(self._folder / key, sealed(json.dumps(replies).encode()))
        except OSError as error:
            if self.is_working:
                _log.warning("This job cannot be resumed (%s). Set --cache_dir.", error)
            self.is_working = False

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class _JournaledBackend(Backend):
    """A reply is found again only for the same text, options, weights, search and code."""

    def __init__(self, backend: Backend, fingerprint: str, journal: Journal) -> None:
        self.config, self.sentences_per_call = backend.config, backend.sentences_per_call
        self.option_names, self.workers = backend.option_names, backend.workers
        self._backend, self._fingerprint, self._journal = backend, fingerprint, journal

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
        return self._backend.word_links(sources, targets)

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        key = checksum(json.dumps([self._fingerprint, options, documents]).encode())
        replies = self._journal.read(key)
        if replies is None:
            replies = self._backend(documents, options)
            self._journal.write(key, replies)
        else:
            self._backend.pass_over(documents)
        return replies
