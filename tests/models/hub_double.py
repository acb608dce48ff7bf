"""A stand-in for the Hugging Face hub on the loopback, after huggingface_hub's own requests."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

MAIN, CONVERTED = "a" * 40, "b" * 40
DATE = "2024-01-01T00:00:00.000Z"


class Hub:
    """One repository under any name. `converted` are the files that pull request 7 adds."""

    def __init__(self, files):
        self.files, self.converted, self.asked = files, {}, []
        self.author, self.parent = "SFconvertbot", MAIN

    def answer(self, path):
        self.asked.append(path)
        if path.endswith("/discussions"):
            request = {"title": "", "num": 7, "author": {"name": self.author}, "createdAt": DATE}
            request |= {"status": "open", "isPullRequest": True}
            found = [request | {"repo": {"name": "", "type": "model"}}] * bool(self.converted)
            return 200, {}, json.dumps({"count": len(found), "start": 0, "discussions": found})
        if path.endswith("/commits/refs%2Fpr%2F7"):
            commit = {"authors": [], "date": DATE, "title": "", "message": ""}
            return 200, {}, json.dumps([commit | {"id": x} for x in (CONVERTED, self.parent)])
        revision, name = map(unquote, path.partition("/resolve/")[2].split("/", 1))
        is_main = revision in ("main", MAIN)
        files = self.files if is_main else self.files | self.converted
        headers = {"X-Repo-Commit": MAIN if is_main else CONVERTED}
        if name not in files:
            return 404, headers | {"X-Error-Code": "EntryNotFound"}, ""
        return 200, headers | {"ETag": hashlib.sha256(files[name]).hexdigest()}, files[name]


@contextlib.contextmanager
def serving(hub, cache, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            status, headers, body = hub.answer(urlsplit(self.path).path)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        server.shutdown()
