"""A loopback stand-in for TF Serving's REST API.

Its paths, formats, status codes and messages follow http_rest_api_handler.cc,
http_rest_api_util.cc, http_server.cc and json_tensor.cc of tensorflow/serving.
"""

import contextlib
import http.server
import json
import re
import threading

from docmt_tf.backends.description import describe
from docmt_tf.config import ModelConfig

MODEL = "tiny"
HANG_UP = "closes the connection without a reply"
STALL = "keeps the connection open without a reply"

_PATH = re.compile(r"(?i)/v1/models/([^/:]+)(?:/versions/(\d+)|/labels/([^/:]+))?:predict")


def error_reply(status, message):
    return status, json.dumps({"error": message})


class Shouter:
    """In place of an export's session: it only changes the letters' case."""

    config = ModelConfig().updated({"source_prev": 1, "source_next": 1, "target_prev": 1})

    def __init__(self, signatures=("serving_default", "with_options", "describe"), weights=""):
        self.signatures, self.weights = signatures, weights

    def run(self, signature, documents=(), rows=(), options=()):
        if signature == "describe":
            return {"description": [describe(self.config, {}, self.weights) for _ in rows]}
        zeros = [0] * len(documents)
        return {"translations": list(map(str.upper, documents)), "scores": zeros, "status": zeros}


class RestDouble(http.server.ThreadingHTTPServer):
    def __init__(self, session, max_batch_size):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/v1/models/{MODEL}"
        self.faults = []  # The next requests get these, each (status, body), HANG_UP or STALL.
        self.paths = []
        self.translated = []  # The documents of each request that reached the model.
        self.closing = threading.Event()
        self.session, self._max_batch_size = session, max_batch_size

    def answer(self, path, request):
        self.paths.append(path)
        if self.faults:
            return self.faults.pop(0)
        if not (parts := _PATH.fullmatch(path)):
            return error_reply(400, f"Malformed request: POST {path}")
        if parts[1] != MODEL:
            return error_reply(404, f"Servable not found for request: Latest({parts[1]})")
        return self._predict(request.get("signature_name") or "serving_default", request["inputs"])

    def _predict(self, signature, inputs):
        if signature not in self.session.signatures:
            message = f'Serving signature name: "{signature}" not found in signature def'
            return error_reply(400, message)
        if (rows := max(map(len, inputs.values()))) > (limit := self._max_batch_size):
            message = f"Task size {rows} is larger than maximum input batch size {limit}"
            return error_reply(400, message)
        if "documents" in inputs:
            self.translated.append(inputs["documents"])
        outputs = self.session.run(signature, **inputs)
        if len(outputs) == 1:
            (outputs,) = outputs.values()
        return 200, json.dumps({"outputs": outputs}, default=bytes.decode, ensure_ascii=False)


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, request)
        if reply == STALL:
            self.server.closing.wait()
        elif reply != HANG_UP:
            self._send(reply[0], reply[1].encode())

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(session, max_batch_size=32):
    with RestDouble(session, max_batch_size) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
