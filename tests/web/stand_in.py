"""A real server on loopback, whose model only changes the letters' case."""

import contextlib
import dataclasses
import threading
import time

import requests

from docmt_tf import Translator
from docmt_tf.backends.backend import Backend, Reply, for_each
from docmt_tf.config import ModelConfig
from docmt_tf.web.options import ServerOptions
from docmt_tf.web.server import prepared

KEY, OTHER_KEY = "first-key-0123456789", "second-key-0123456789"
PATIENCE = 30  # In seconds. Only a test that fails waits so long.


class Shouter(Backend):
    """A batch with `wait` waits for `gate`, and one with `crash` fails."""

    def __init__(self, source="en", target="de", controls=("formal", "informal"), workers=1):
        config = ModelConfig().updated({"source_prev": 1, "source_next": 1, "target_prev": 1})
        self.config = dataclasses.replace(
            config, source_language=source, target_language=target, controls=controls
        )
        self.workers, self.batches = workers, []
        self.gate, self.is_waiting = threading.Event(), threading.Event()

    def __call__(self, documents, options=""):
        self.batches.append(list(zip(documents, for_each(documents, options), strict=True)))
        if any("wait" in text for text in documents):
            self.is_waiting.set()
            assert self.gate.wait(PATIENCE)
        if any("crash" in text for text in documents):
            raise RuntimeError(f"Cannot translate {documents}")
        return [Reply(text.upper(), 0.0, 0) for text in documents]

    @property
    def rows(self):
        return [row for batch in self.batches for row in batch]


class Running:
    def __init__(self, server, backends, thread):
        self.server, self.url, self.thread = server, server.url, thread
        self.service, self.backend = server.service, backends[0]

    def request(self, method, path, **options):
        return requests.request(method, self.url + path, timeout=PATIENCE, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def libre(self, q, headers=None, **fields):
        fields = {"q": q, "source": "en", "target": "de", **fields}
        return self.post("/translate", json=fields, headers=headers)

    def upload(self, name, content, **options):
        files = {"file": (name, content)}
        return self.post("/v2/document", data={"target_lang": "DE"}, files=files, **options)

    def ask(self, handle, path="", **options):
        key = {"document_key": handle["document_key"]}
        return self.post(f"/v2/document/{handle['document_id']}{path}", json=key, **options)

    def finished(self, handle):
        until(lambda: self.ask(handle).json()["status"] in ("done", "error"))
        return self.ask(handle).json()


@contextlib.contextmanager
def running(*backends, **options):
    backends = backends or [Shouter()]
    translators = (x if isinstance(x, Translator) else Translator(x) for x in backends)
    with prepared(translators, ServerOptions(port=0, **options)) as server:
        stand_ins = [backend for backend in backends if isinstance(backend, Shouter)]
        for backend in stand_ins:
            backend.batches.clear()
        thread = threading.Thread(target=server.run, args=[[server.listener]])
        thread.start()
        try:
            until(lambda: server.started)
            yield Running(server, backends, thread)
        finally:
            for backend in stand_ins:
                backend.gate.set()
            server.should_exit = True
            thread.join()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
