"""Who may call the server, what it refuses, and what it leaves behind."""

import logging
import os
import socket
import tempfile

import deepl
import pytest
from libretranslatepy import LibreTranslateAPI

from docmt_tf import Translator, UserError
from docmt_tf.web import deepl_api, protocol, service
from docmt_tf.web.options import KEY_VARIABLE, ServerOptions
from docmt_tf.web.server import serve
from tests.files.formats.helpers import docx, paragraph, run
from tests.web.stand_in import KEY, PATIENCE, Shouter, running, until


def sent(server, head, body=b""):
    """A connection on which a request has been begun."""
    connection = socket.create_connection(server.server.listener.getsockname(), PATIENCE)
    connection.sendall(f"POST {head}\r\nHost: localhost\r\n\r\n".encode() + body)
    return connection


def test_another_host_needs_a_good_key(monkeypatch, tmp_path):
    ServerOptions(host="::1").check()
    with pytest.raises(UserError, match="needs an API key"):
        ServerOptions(host="0.0.0.0").check()
    monkeypatch.setenv(KEY_VARIABLE, "short")
    with pytest.raises(UserError, match="16 or more"):
        ServerOptions(host="0.0.0.0").check()
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    ServerOptions(host="0.0.0.0").check()
    (tmp_path / "empty").touch()
    with pytest.raises(UserError, match="has no key"):
        ServerOptions(api_key_file=str(tmp_path / "empty")).check()


def test_a_server_that_cannot_start_says_why(server, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    with pytest.raises(UserError, match=r"Cannot listen .* in use"):
        serve([], ServerOptions(port=server.server.listener.getsockname()[1]))
    with pytest.raises(UserError, match="Two models translate en-de"):
        serve([lambda: Translator(Shouter())] * 2, ServerOptions(port=0))
    with pytest.raises(UserError, match="must know its languages"):
        serve([lambda: Translator(Shouter(None, None, ()))], ServerOptions(port=0))


def test_flags_name_the_languages_that_a_model_left_open():
    with running(Shouter(None, None, ()), source_language="eng", target_language="it") as server:
        assert server.get("/health").json()["models"] == ["en-it"]


def test_all_work_needs_the_key(key_file):
    with running(api_key_file=key_file) as server:
        with pytest.raises(deepl.AuthorizationException):
            deepl.DeepLClient("wrong", server_url=server.url).get_usage()
        for route in deepl_api.router.routes:
            path = route.path.format(id="any")
            for method in route.methods:
                reply = server.request(method, path)
                assert reply.status_code == 403, path
        for path in ("/translate", "/translate_file", "/page/jobs"):
            assert server.post(path, data={"api_key": "wrong"}).status_code == 403
        assert server.get("/metrics").status_code == 403
        assert server.get("/metrics", headers={"Authorization": f"Bearer {KEY}"}).ok
        assert server.get("/health").json() == {"status": "ok", "models": ["en-de"]}
        assert not server.backend.batches
        assert LibreTranslateAPI(server.url, KEY).translate("a", "en", "de") == "A"
        assert server.libre("a", {"Host": "docmt.example"}, api_key=KEY).ok


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "["},
    ],
)
def test_another_sites_page_is_refused(headers, server):
    assert server.libre("a", headers).status_code == 403
    assert not server.backend.batches


def test_our_page_may_be_linked_to_and_may_call(server):
    reply = server.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert reply.ok and "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
    assert server.libre("a", {"Origin": server.url}).headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/translate", "/v2/translate", "/v2/document", "/page/jobs"])
def test_too_much_is_refused_before_it_is_sent(path, server):
    with sent(server, f"{path} HTTP/1.1\r\nContent-Length: 20000000") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_limits_hold_for_what_has_no_length_or_grows():
    with running(max_request_bytes=1000, max_file_bytes=2000) as server:
        assert server.post("/translate", data=iter([b"q=", b"a" * 1000])).status_code == 413
        assert server.upload("a.txt", "a" * 2001).status_code == 413
        assert server.upload("a.docx", docx(paragraph(run("a" * 20_000)))).status_code == 413
        fields = {"text": ["a"] * 50, "context": "a" * 500, "target_lang": "DE"}
        assert server.post("/v2/translate", json=fields).status_code == 413
        assert server.post("/translate", files={"q": (None, "a" * 1001)}).status_code == 413
        assert not server.backend.batches


def test_a_full_queue_answers_at_once(clients):
    with running(max_requests=1, max_files=1) as server:
        first = clients.submit(server.libre, "wait")
        assert server.backend.is_waiting.wait(PATIENCE)
        handle = server.upload("a.txt", "wait").json()
        for reply in (server.libre("a"), server.upload("a.txt", "a")):
            assert (reply.status_code, reply.headers["Retry-After"]) == (429, "1")
        server.backend.gate.set()
        assert first.result().ok and server.finished(handle)["status"] == "done"
        assert server.libre("a").ok and server.upload("a.txt", "a").ok


def test_a_stalled_upload_gives_its_place_up(server, monkeypatch):
    monkeypatch.setattr(protocol, "_BODY_SECONDS", 0.01)
    with sent(server, "/v2/document HTTP/1.1\r\nContent-Length: 9") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("path", ["/translate", "/v2/translate", "/v2/document", "/v2/glossaries"])
@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", b'{"q": '),
        ("application/json", b"[1]"),
        ("application/json", b"[" * 5000),
        ("application/json", rb'{"q": "\ud800", "source": "en", "target": "de"}'),
        ("application/json", b'{"file": ["a", "b"], "target_lang": "DE", "api_key": {}}'),
        ("application/x-www-form-urlencoded", b"q=%ff&source=en&target=de"),
        ("multipart/form-data", b"a"),
        ("multipart/form-data; boundary=b", b"--b\r\nbroken"),
        ("multipart/form-data; boundary=b", b"--b\r\nA: b\r\n\r\nc\r\n--b--"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_malformed_request_gets_400(path, kind, body, server):
    reply = server.post(path, data=body, headers={"Content-Type": kind})
    assert reply.status_code == 400
    assert list(reply.json()) == ["message" if "v2" in path else "error"]


def test_an_upload_leaves_no_trace(server, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    handle = server.upload("../a.html", f"<p>A lamp.</p><!--{'a' * 1_100_000}-->").json()
    server.finished(handle)
    reply = server.ask(handle, "/result")
    assert reply.text.startswith("<p>A LAMP.")
    assert reply.headers["Content-Disposition"].endswith("''a.html")
    assert [path.name for path in tmp_path.rglob("*")] == ["work"]


def test_a_result_that_nobody_fetches_is_deleted(server, monkeypatch):
    monkeypatch.setattr(service, "KEEP_SECONDS", 0)
    handle = server.upload("a.txt", "A lamp.").json()
    until(lambda: server.ask(handle).status_code == 404)
    assert server.backend.rows


def test_no_text_is_logged_or_counted(caplog, capfd, monkeypatch):
    caplog.set_level(logging.DEBUG)
    secret = "secret".upper()
    with running() as server:
        assert server.libre(f"crash {secret}").status_code == 503
        assert server.get(f"/v2/translate?text={secret}&target_lang=DE").ok
        assert server.get(f"/{secret}").status_code == 404
        server.finished(server.upload(f"{secret}.html", f"<p>a <b>{secret}</b> b").json())
        monkeypatch.setattr(service.Service, "client", lambda *_: int(secret))
        failed = server.libre("a")
        monkeypatch.undo()
        counted = server.get("/metrics").text
    assert failed.status_code == 500
    assert "failed with RuntimeError" in caplog.text and "failed with ValueError" in caplog.text
    assert secret not in caplog.text + counted + failed.text + "".join(capfd.readouterr())
    assert 'docmt_requests_total{route="/translate",status="503"}' in counted
    assert 'docmt_requests_total{route="/v2/translate",status="200"}' in counted
    assert 'docmt_sentences_total{pair="en-de"}' in counted


def test_the_work_of_a_client_that_hangs_up_is_dropped(server):
    def count_of_abandoned():
        lines = server.get("/metrics").text.splitlines()
        return [x for x in lines if x.startswith("docmt_requests_total") and "499" in x]

    before, body = count_of_abandoned(), b"source=en&target=de&q=" + b"wait%0A" * 2000
    with sent(server, f"/translate HTTP/1.1\r\nContent-Length: {len(body)}", body):
        assert server.backend.is_waiting.wait(PATIENCE)
    assert server.get("/health").ok  # By now the server has seen the connection end.
    server.backend.gate.set()
    until(lambda: count_of_abandoned() != before)
    assert len(server.backend.batches) == 1
