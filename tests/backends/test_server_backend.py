"""The REST client, against a server whose model only changes the letters' case."""

import json
import socket
import subprocess
import sys

import pytest

from docmt_tf import Translator, UserError
from docmt_tf.backends import endpoint
from docmt_tf.backends.server import SENTENCES_PER_REQUEST
from docmt_tf.main import main
from tests.serving.rest_double import HANG_UP, STALL, Shouter, error_reply, serving
from tests.tasks import ROOT

TIMED_OUT = error_reply(504, "Timed out waiting for notification")
QUEUE_FULL = error_reply(503, "The batch scheduling queue to which this task was submitted is full")
PROSE = ROOT / "examples/flea-market.txt"


@pytest.fixture
def server():
    with serving(Shouter()) as double:
        yield double


def sentences(count):
    return [f"sentence {number}." for number in range(count)]


def shouted(documents):
    return [[sentence.upper() for sentence in document] for document in documents]


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("http://{}/v1/models/tiny", "tiny"),
        ("http://{}/v1/models/tiny/", "tiny"),
        ("http://{}/v1/models/tiny:predict", "tiny"),
        ("http://{}/v1/models/tiny/metadata", "tiny"),
        (" {}/v1/models/tiny:predict/ ", "tiny"),
        ("HTTP://{}/v1/models/tiny/versions/3/", "tiny/versions/3"),
        ("{}/v1/models/tiny/labels/stable:predict", "tiny/labels/stable"),
    ],
)
def test_accepts_the_address_as_people_write_it(url, path, server):
    translator = Translator.connect(url.format(server.address))
    assert translator.config == Shouter.config
    assert translator.translate([["Grüße 🙂", "", "a\x00b"]]) == [["GRÜSSE 🙂", "", "A\x00B"]]
    assert set(server.paths) == {f"/v1/models/{path}:predict"}


@pytest.mark.parametrize(
    "url",
    ["{}", "http://{}/v1/models/", "grpc://{}/v1/models/tiny", "{}/v1/models/tiny/versions/last"],
)
def test_an_address_without_a_model_shows_an_example(url, server):
    with pytest.raises(UserError, match="such as http://localhost:8501/v1/models/en-de"):
        Translator.connect(url.format(server.address))
    assert not server.paths


def test_a_long_document_goes_in_requests_of_bounded_work(server):
    documents = [sentences(200), *([sentence] for sentence in sentences(70))]
    assert Translator.connect(server.url).translate(documents) == shouted(documents)
    work = ["".join(request).count("sentence") for request in server.translated]
    assert max(work) == SENTENCES_PER_REQUEST + 2  # The window's sentence on either side.


def test_a_model_without_a_description_is_refused():
    with (
        serving(Shouter(["serving_default"])) as server,
        pytest.raises(UserError, match=r"does not serve an export of docmt_tf.*`describe`"),
    ):
        Translator.connect(server.url)
    assert not server.translated


def test_a_servers_problems_stay_with_their_sentences_across_requests():
    class Doubter(Shouter):
        def run(self, signature, documents=(), rows=(), options=()):
            doubts = ["\n".join("loop,new" * ("7" in s) for s in d.split("\n")) for d in documents]
            return super().run(signature, documents, rows) | ({} if rows else {"problems": doubts})

    with serving(Doubter()) as server:
        (found,) = Translator.connect(server.url).translate_checked([sentences(100)])
    assert [x.problems for x in found] == [("loop", "new") * ("7" in s) for s in sentences(100)]


def test_an_export_without_checks_still_translates_and_says_so(server, caplog):
    assert Translator.connect(server.url).translate_checked([["a"]]) == [[("A", ())]]
    assert "does not check" in caplog.text


def test_an_option_that_an_older_export_lacks_is_refused(server, capsys):
    server.session.signatures = "serving_default", "describe"
    with pytest.raises(UserError, match="Export the model again"):
        Translator.connect(server.url).translate([["a"]], use_context=False)
    flags = [f"--server={server.url}", f"--input={PROSE}", "--nouse_context"]
    assert main(["--mode=translate", *flags]) == 1
    assert "Export the model again" in capsys.readouterr().err


def test_requests_shrink_to_the_servers_batch_size():
    documents = [[sentence] for sentence in sentences(20)]
    with serving(Shouter(), max_batch_size=3) as server:
        assert Translator.connect(server.url).translate(documents) == shouted(documents)


def test_a_request_that_times_out_is_halved(server):
    translator = Translator.connect(server.url)
    server.faults = [TIMED_OUT]
    assert translator.translate([["a"], ["b"], ["c"]]) == [["A"], ["B"], ["C"]]
    assert server.translated == [["a"], ["b", "c"]]


@pytest.mark.parametrize("fault", [QUEUE_FULL, HANG_UP, (502, "<h1>Bad Gateway</h1>")])
def test_a_passing_fault_is_retried(fault, server):
    server.faults = [fault] * 4
    assert Translator.connect(server.url).translate([["a"]]) == [["A"]]


@pytest.mark.parametrize(
    ("fault", "attempts", "message"),
    [
        (QUEUE_FULL, 5, "503: The batch scheduling queue .* overloaded"),
        (HANG_UP, 5, "Cannot reach .* REST port"),
        (STALL, 1, "did not answer within 0.3 s"),
        (TIMED_OUT, 1, "504: Timed out .* --rest_api_timeout_in_ms"),
        (error_reply(500, "Op type\nnot registered"), 1, "500: Op type not registered"),
        ((400, '{ "error": "can\\\'t parse" }'), 1, "400: .*t parse"),
        ((403, ""), 1, "403: an empty reply"),
        ((200, "<html>Sign in " + "here " * 1000), 1, "as TF Serving does: <html>Sign in"),
        ((200, "[1]"), 1, "did not answer as TF Serving does"),
        ((200, '{"outputs": [[0.1, 0.9]]}'), 1, "does not serve an export of docmt_tf"),
        (
            (200, '{"outputs": {"translations": [], "scores": [], "status": []}}'),
            1,
            "for each document",
        ),
    ],
)
def test_a_lasting_fault_gets_one_short_line(fault, attempts, message, server, monkeypatch):
    translator = Translator.connect(server.url)
    if fault == STALL:
        monkeypatch.setattr(endpoint, "REPLY_SECONDS", 0.3)
    server.faults = [fault] * 10
    with pytest.raises(UserError, match=message) as raised:
        translator.translate([["a"]])
    assert server.url in str(raised.value)
    assert "\n" not in str(raised.value) and len(str(raised.value)) < 500
    assert fault == STALL or len(server.faults) == 10 - attempts


def test_an_unknown_model_is_named_but_a_password_is_not(server):
    with pytest.raises(UserError, match=r"404: Servable not found .*\(other\)") as raised:
        Translator.connect(f"http://user:secret@{server.address}/v1/models/other")
    assert "secret" not in str(raised.value)


def test_a_refused_connection_fails_the_command_with_one_message(capsys):
    with socket.socket() as bound_but_not_listening:
        bound_but_not_listening.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{bound_but_not_listening.getsockname()[1]}/v1/models/tiny"
        assert main(["--mode=translate", f"--server={url}", f"--input={PROSE}"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert f"Cannot reach http://{url}: Connection refused" in message


def test_a_search_flag_that_the_export_lacks_is_refused(server, capsys):
    flags = ["--mode=translate", f"--server={server.url}", f"--input={PROSE}"]
    assert main([*flags, "--beam_size=9"]) == 1
    assert "--beam_size=9 (it has 4)" in capsys.readouterr().err


def test_evaluate_uses_the_server(server, tmp_path):
    source, target, metrics = (tmp_path / name for name in ("source", "target", "metrics.json"))
    source.write_text("we buy a red lamp.\nit is an old lamp.\n")
    target.write_text(source.read_text().upper())
    files = [f"--test_source={source}", f"--test_target={target}", f"--metrics_file={metrics}"]
    assert main(["--mode=evaluate", f"--server={server.url}", *files]) == 0
    assert json.loads(metrics.read_text())["bleu"] == pytest.approx(100)


def test_translate_uses_the_server_without_importing_tensorflow(server):
    script = "import sys, docmt_tf.main as m; sys.exit(m.main() or 'tensorflow' in sys.modules)"
    command = [sys.executable, "-c", script, "--mode=translate", f"--server={server.url}"]
    done = subprocess.run(command, input="A lamp. It is old.\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "A LAMP. IT IS OLD.\n")
