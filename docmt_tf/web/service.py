"""The work in hand, whichever API it came by: who may ask, how much is taken, and what is kept.

Only the event loop changes what is held here. The work itself runs in threads.
"""

import asyncio
import collections
import concurrent.futures
import contextlib
import dataclasses
import hashlib
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus
from typing import NamedTuple

from fastapi import HTTPException, Request

from docmt_tf.files.layout import Layout
from docmt_tf.files.review.review_file import review_text
from docmt_tf.options import Flags
from docmt_tf.web import metrics
from docmt_tf.web.batching import AbandonedError, Progress
from docmt_tf.web.failures import refusal_for
from docmt_tf.web.layouts import Languages
from docmt_tf.web.options import ServerOptions
from docmt_tf.web.pairs import Pair, Pairs

Client = bytes  # A hash of its key.
Reader = Callable[[str, Languages], Layout]

KEEP_SECONDS = 1800.0  # Of a result that nobody fetches.
_FETCH_SECONDS = 10.0  # The same while stopping. DeepL's client asks every five.
_FILES_AT_ONCE = 4
_RESULTS_PER_PLACE = 8  # For each of --max_files.
_CONTEXT_GROWTH = 4  # A request with its context before every text, in --max_request_bytes.


class Places:
    """A queue's. One too many is refused at once."""

    def __init__(self, kind: str, count: int) -> None:
        self._kind, self._count, self.taken = kind, count, 0
        metrics.IN_HAND.labels(kind).set_function(lambda: self.taken)

    def check(self) -> None:
        if self.taken >= self._count:
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"The server has too many {self._kind} in hand. Try again soon.",
                {"Retry-After": "1"},
            )

    def take(self) -> None:
        self.check()
        self.taken += 1

    def release(self) -> None:
        self.taken -= 1

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.release()


class Result(NamedTuple):
    file: bytes
    characters: int
    review: str


@dataclasses.dataclass
class Job:
    """A file. Whoever knows its id may fetch it."""

    client: Client
    name: str
    id: str = dataclasses.field(default_factory=lambda: secrets.token_hex(48).upper())
    progress: Progress = dataclasses.field(default_factory=Progress)
    started: float | None = None
    result: Result | None = None
    refusal: HTTPException | None = None
    is_over: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)

    @property
    def status(self) -> str:
        if self.is_over.is_set():
            return "done" if self.result else "error"
        return "translating" if self.started else "queued"

    @property
    def seconds_remaining(self) -> int | None:
        share = self.progress.share
        if self.status != "translating" or not (self.started and share):
            return None
        return round((time.monotonic() - self.started) * (1 - share) / share)

    def finished(self) -> Result:
        if self.refusal:
            raise HTTPException(self.refusal.status_code, self.refusal.detail)
        if not self.result:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "The file is not translated yet.")
        return self.result


class Service:
    def __init__(self, pairs: Pairs, options: ServerOptions) -> None:
        self.pairs, self.options = pairs, options
        self.clients = set(map(_hashed, options.keys()))
        self.characters: collections.Counter[Client] = collections.Counter()
        self.is_stopping = False
        self._texts = Places("requests", options.max_requests)
        self._files = Places("files", options.max_files)
        self._uploads = Places("uploads", options.max_files)
        self._results = Places("results", _RESULTS_PER_PLACE * options.max_files)
        self._text_threads = concurrent.futures.ThreadPoolExecutor(options.max_requests)
        self._file_threads = concurrent.futures.ThreadPoolExecutor(_FILES_AT_ONCE)
        self._jobs: dict[str, Job] = {}
        self._last_job_end = 0.0

    def client(self, key: str | None) -> Client:
        """A server without keys takes any, and still keeps their glossaries apart."""
        client = _hashed(key or "")
        if self.clients and client not in self.clients:
            raise HTTPException(HTTPStatus.FORBIDDEN, "The API key is missing or wrong.")
        return client

    def check_running(self) -> None:
        if self.is_stopping:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "The server is stopping.")

    @property
    def has_files_to_deliver(self) -> bool:
        is_fresh = time.monotonic() - self._last_job_end < _FETCH_SECONDS
        return bool(self._files.taken or (self._jobs and is_fresh))

    async def translate(
        self,
        http: Request,
        client: Client,
        pair: Pair,
        texts: Sequence[str],
        read: Reader,
        request: Flags,
        context: str = "",
    ) -> list[str]:
        def work() -> list[str]:
            before = pair.context_of(context)
            if len("".join(before)) * len(texts) > _CONTEXT_GROWTH * self.options.max_request_bytes:
                raise HTTPException(
                    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                    "The context is too long for so many texts.",
                )
            layouts = [read(text, pair.languages) for text in texts]
            return pair.translate_texts(layouts, before, request, progress)

        self.check_running()
        progress = Progress()
        with self._texts.held(), _abandoned_on_hang_up(http, progress):
            results = await asyncio.wrap_future(self._text_threads.submit(work))
        self.characters[client] += sum(map(len, texts))
        return results

    def receiving(self) -> contextlib.AbstractContextManager[None]:
        """Around the reading of an upload, which is refused unread if it would have no place."""
        self.check_running()
        self._files.check()
        self._results.check()
        return self._uploads.held()

    def start(
        self,
        client: Client,
        pair: Pair,
        name: str,
        read: Callable[[Languages], Layout],
        request: Flags,
        with_review: bool = False,
    ) -> Job:
        def work() -> Result:
            if job.progress.is_abandoned:
                raise AbandonedError
            job.started = time.monotonic()
            file, rows = pair.translate_file(read(pair.languages), request, job.progress)
            named = [row._replace(file=name) for row in rows]
            return Result(
                file.encode() if isinstance(file, str) else file,
                sum(len(row.source) for row in rows),
                review_text("review.html", named, *pair.languages) if with_review else "",
            )

        def finish(outcome: asyncio.Future[Result]) -> None:
            if error := outcome.exception():
                job.refusal = refusal_for(error)
            else:
                job.result = outcome.result()
                self.characters[client] += job.result.characters
            job.is_over.set()
            self._files.release()
            self._last_job_end = time.monotonic()
            asyncio.get_running_loop().call_later(KEEP_SECONDS, self.delete, job.id)

        self._results.check()
        self._files.take()
        self._results.take()
        job = Job(client, name)
        self._jobs[job.id] = job
        asyncio.wrap_future(self._file_threads.submit(work)).add_done_callback(finish)
        return job

    async def wait_for(self, job: Job, http: Request) -> None:
        """Raises, and keeps nothing, if the job fails."""
        with _abandoned_on_hang_up(http, job.progress):
            await job.is_over.wait()
        if job.refusal or job.progress.is_abandoned:
            self.delete(job.id)
        job.finished()

    def job(self, id: str, client: Client | None = None) -> Job:
        job = self._jobs.get(id)
        if not job or client not in (None, job.client):
            raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such file, or it was deleted.")
        return job

    def delete(self, id: str) -> None:
        if job := self._jobs.pop(id, None):
            job.progress.is_abandoned = True
            self._results.release()

    def close(self) -> None:
        for id in list(self._jobs):
            self.delete(id)
        for pair in self.pairs.all:
            pair.close()
        self._text_threads.shutdown()
        self._file_threads.shutdown()


@contextlib.contextmanager
def _abandoned_on_hang_up(http: Request, progress: Progress) -> Iterator[None]:
    async def watch() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass
        progress.is_abandoned = True

    watcher = asyncio.create_task(watch())
    try:
        yield
    finally:
        watcher.cancel()


def _hashed(key: str) -> Client:
    """The time that it takes to look up a hash tells nothing about a key."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
