"""Pipes, kills and full disks: the real command, against a server that needs no TensorFlow."""

import contextlib
import os
import random
import resource
import select
import signal
import subprocess
import sys
import threading

import pytest

from docmt_tf.main import main
from tests.serving.rest_double import STALL, Shouter, error_reply, serving
from tests.tasks import ROOT

STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
TEXT = "".join(f"sentence {number}.\n" + "\n" * (number % 50 == 7) for number in range(3000))


class Model(Shouter):
    """Doubts sentences with a 9, and runs a hook before each translation."""

    before = staticmethod(lambda: None)

    def run(self, signature, **inputs):
        outputs = super().run(signature, **inputs)
        if "documents" in inputs:
            self.before()
            documents = (text.split("\n") for text in inputs["documents"])
            outputs["problems"] = ["\n".join("number" * ("9" in x) for x in d) for d in documents]
        return outputs


@pytest.fixture
def model():
    return Model(weights="first")


@pytest.fixture
def server(model):
    with serving(model) as double:
        yield double


@pytest.fixture
def flags(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(TEXT)
    return [
        "--mode=translate",
        f"--server={server.url}",
        "--input_format=lines",
        "--cache_dir=cache",
    ]


def start(flags, environment=(), **options):
    return subprocess.Popen(
        [sys.executable, "-m", "docmt_tf.main", *flags],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | dict(environment),
        stderr=subprocess.PIPE,
        **options,
    )


def heed_signals():
    """A job in the background of a shell, or under nohup, ignores some, and so do its children."""
    for stop in STOPS:
        signal.signal(stop, signal.SIG_DFL)


def files_in(folder):
    return {str(x.relative_to(folder)): x.read_bytes() for x in folder.rglob("*") if x.is_file()}


def read_answer(pipe):
    answer = b""
    while not answer.endswith(b"\n\n"):
        assert select.select([pipe], [], [], 120)[0], "It is waiting for more input."
        more = os.read(pipe.fileno(), 1000)
        assert more
        answer += more
    return answer


def test_a_pipe_that_stays_open_gets_each_document_at_its_blank_line(flags, tmp_path):
    with start(flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write("\ufeffone\r\ntwo\r\n\r\nthr".encode())
        assert read_answer(process.stdout) == b"ONE\nTWO\n\n"
        process.stdin.write(b"ee \xc3")
        process.stdin.write(b"\xa4\n\n")
        assert read_answer(process.stdout) == "THREE Ä\n\n".encode()
        assert process.communicate(b"  last")[0] == b"  LAST\n"
    assert process.returncode == 0
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("kind", ["lines", "folder of prose"])
def test_ten_kills_at_random_change_no_byte_and_lose_only_the_call_in_hand(
    kind, flags, server, model, tmp_path
):
    source = "in.txt"
    if kind != "lines":
        flags, source = [*flags, "--input_format=text"], "in"
        (tmp_path / "in").mkdir()
        for number in range(5):
            (tmp_path / f"in/{number}.txt").write_text(TEXT[number * 9000 :][:9000].title())

    def command(name):
        return [*flags, f"--input={source}", f"--output={name}/out", f"--warnings_file={name}/w"]

    assert main(command("whole")) == 0
    calls, generator = len(server.translated), random.Random(0)
    for _ in range(10):
        moment, is_due = len(server.translated) + generator.randint(1, 6), threading.Event()
        model.before = lambda at=moment, event=is_due: len(server.translated) >= at and event.set()
        with start(command("killed")) as process:
            assert is_due.wait(120)
            process.kill()
    model.before = lambda: None
    assert main(command("killed")) == 0
    assert files_in(tmp_path / "killed") == files_in(tmp_path / "whole")
    assert len(server.translated) <= 2 * calls + 10
    assert not files_in(tmp_path / "cache")


FILES = ["--input=in.txt", "--output=out.txt"]


@pytest.fixture
def half_done(flags, server, model, tmp_path):
    """Leaves an unfinished job, and gives the number of calls that a whole one makes."""
    assert main([*flags, *FILES]) == 0
    calls = len(server.translated)
    model.before = lambda: (
        len(server.translated) == calls + 40 and server.faults.append(error_reply(400, "No."))
    )
    (tmp_path / "out.txt").write_text("an earlier result")
    assert main([*flags, *FILES]) == 1
    assert (tmp_path / "out.txt").read_text() == "an earlier result"
    model.before = lambda: None
    server.translated.clear()
    return calls


@pytest.mark.parametrize("change", ["none", "input", "weights", "damage", "unknown weights"])
def test_only_what_is_unchanged_is_resumed(
    change, half_done, flags, server, model, tmp_path, capsys
):
    text = TEXT.replace("sentence", "line") if change == "input" else TEXT
    (tmp_path / "in.txt").write_text(text)
    model.weights = {"weights": "second", "unknown weights": ""}.get(change, model.weights)
    for entry in (tmp_path / "cache").glob("*/*/*") if change == "damage" else ():
        entry.write_bytes(entry.read_bytes().replace(b"SENTENCE", b"NONSENSE"))
    assert main([*flags, *FILES]) == 0
    assert (tmp_path / "out.txt").read_text() == text.upper()
    assert len(server.translated) == half_done - 40 * (change == "none")
    assert ("Resuming" in capsys.readouterr().err) == (change == "none")


def test_another_job_leaves_a_stopped_ones_work_alone(half_done, flags, server):
    assert main([*flags, *FILES, "--input_format=text"]) == 0
    server.translated.clear()
    assert main([*flags, *FILES]) == 0
    assert len(server.translated) == half_done - 40


def test_a_cache_that_cannot_be_written_costs_only_the_resuming(flags, tmp_path, capsys):
    assert main([*flags, *FILES, "--cache_dir=in.txt"]) == 0
    assert (tmp_path / "out.txt").read_text() == TEXT.upper()
    assert capsys.readouterr().err.count("cannot be resumed") == 1


@contextlib.contextmanager
def stalled(command, server, model):
    is_busy = threading.Event()
    model.before = lambda: (server.faults.append(STALL), is_busy.set())
    with start(command, preexec_fn=heed_signals) as process:
        try:
            assert is_busy.wait(120)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("stop", STOPS)
def test_a_stop_says_how_to_go_on_and_leaves_no_draft(stop, flags, server, model, tmp_path):
    with stalled([*flags, *FILES], server, model) as process:
        process.send_signal(stop)
        assert process.communicate()[1].splitlines()[-1] == b"Stopped. The same command resumes."
    assert process.returncode == 128 + stop
    assert [x.name for x in tmp_path.iterdir() if x.is_file()] == ["in.txt"]


@pytest.mark.parametrize("stop", STOPS)
def test_a_stop_does_not_wait_for_a_long_call_into_a_library(stop, tmp_path):
    program = """
import hashlib, logging, sys
from docmt_tf.cli.interruption import stopping_promptly
from docmt_tf.storage.output_file import open_output
logging.basicConfig(level="INFO")
with stopping_promptly(lambda: "Stopped."), open_output(sys.argv[1]):
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": heed_signals}
    command = [sys.executable, "-c", program, tmp_path / "out"]
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.readline()
        threading.Timer(0.3, process.send_signal, [stop]).start()
        try:
            assert process.communicate(timeout=120)[1].endswith(b"Stopped.\n")
        finally:
            process.kill()
    assert process.returncode == 128 + stop
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("files", [FILES, ["--input=in", "--output=out"]])
def test_the_same_command_is_refused_while_it_runs(files, flags, server, model, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TEXT)
    with stalled([*flags, *files], server, model):
        drafts = [*tmp_path.glob(".*"), *tmp_path.glob("out/.*lock")]
        assert main([*flags, *files, "--server=never reached"]) == 1
        assert "Another command is already writing out" in capsys.readouterr().err
        assert drafts and all(draft.exists() for draft in drafts)


def test_a_private_folder_stays_private(flags, tmp_path):
    (tmp_path / "in").mkdir(0o700)
    (tmp_path / "in/a.txt").write_text("Hello.")
    assert main([*flags, "--input=in", "--output=out"]) == 0
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700


def test_a_pipe_that_starts_in_ascii_may_go_on_in_another_encoding(flags):
    text = "Schöne Grüße für später, die Tür ist geöffnet.\n"
    with start(flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"one\n\n")
        assert read_answer(process.stdout) == b"ONE\n\n"
        assert process.communicate(text.encode("cp1252"))[0] == text.upper().encode()


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("input_format", ["lines", "text"])
def test_a_short_write_is_an_error(unbuffered, input_format, flags, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    command = [*flags, "--input=in.txt", f"--input_format={input_format}"]
    with (tmp_path / "out.txt").open("w") as out:
        process = start(
            command, {"PYTHONUNBUFFERED": unbuffered}, stdout=out, preexec_fn=limit_files
        )
        log = process.communicate()[1].decode()
    assert process.returncode == 1
    assert log.splitlines()[-1] == "Error: Cannot write standard output: File too large."


def test_a_late_fault_in_a_file_is_found_before_any_work(flags, server, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(TEXT + "a " * 60_000)
    assert main([*flags, "--input=in.txt"]) == 1
    assert (capsys.readouterr().out, server.translated) == ("", [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_streaming_writes_what_the_whole_layout_would(encoding, line_end, flags, tmp_path, capsys):
    lines = ["", " \t", " Schöne Grüße, 9 mal ", "Für später", "", "", "* * *", "\xa0", "Tschüs 9"]
    (tmp_path / "in.txt").write_bytes(line_end.join(lines).encode(encoding))
    assert main([*flags, *FILES, "--warnings_file=w"]) == 0
    assert (tmp_path / "out.txt").read_text() == "".join(f"{line.upper()}\n" for line in lines)
    assert [line.split(", ")[1] for line in (tmp_path / "w").read_text().splitlines()] == [
        '"sentence": 1',
        '"sentence": 4',
    ]
    assert capsys.readouterr().err.count("Reading") == (encoding == "cp1252")
