"""`--mode=serve` as a process, in front of stand-ins for TF Serving."""

import contextlib
import dataclasses
import signal
import subprocess
import sys
import threading

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from docmt_tf.main import main
from tests.serving import rest_double
from tests.web.real_clients import started
from tests.web.stand_in import PATIENCE, until

DOCMT = sys.executable, "-m", "docmt_tf.main"


class SlowShouter(rest_double.Shouter):
    config = dataclasses.replace(
        rest_double.Shouter.config, source_language="en", target_language="de"
    )

    def __init__(self):
        super().__init__()
        self.gate, self.is_waiting = threading.Event(), threading.Event()

    def run(self, signature, documents=(), **inputs):
        if "wait" in documents:
            self.is_waiting.set()
            assert self.gate.wait(PATIENCE)
        return super().run(signature, documents, **inputs)


def test_it_outlives_a_replica_and_sigterm_finishes_the_request_in_hand(clients):
    model = SlowShouter()
    with (
        rest_double.serving(model) as first,
        rest_double.serving(model) as second,
        started(*DOCMT, f"--server={first.url},{second.url}") as (process, url),
    ):
        first.faults = [rest_double.HANG_UP] * 100
        reply = clients.submit(LibreTranslateAPI(url).translate, "wait", "en", "de")
        assert model.is_waiting.wait(PATIENCE)
        process.send_signal(signal.SIGTERM)
        until(lambda: not is_healthy(url))
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.5)  # Other modes end within a second of a signal.
        model.gate.set()
        assert reply.result() == "WAIT"
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read().splitlines() == [
            f"Warning: {first.url} has failed. Its work goes to the other addresses."
        ]


def is_healthy(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(f"{url}/health").ok
    return False


def test_another_host_without_a_key_is_refused_before_a_model_is_loaded(capsys):
    assert main(["--mode=serve", "--model=en-de,en-fr", "--host=0.0.0.0"]) == 1
    assert "needs an API key" in capsys.readouterr().err
