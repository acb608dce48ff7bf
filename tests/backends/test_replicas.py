"""`--server` with several addresses, on three loopback stand-ins."""

import contextlib
import threading

import pytest

from docmt_tf import Translator, UserError
from docmt_tf.backends import server as server_backend
from tests.backends.test_server_backend import QUEUE_FULL, TIMED_OUT, sentences, shouted
from tests.serving.rest_double import HANG_UP, Shouter, error_reply, serving

DOCUMENTS = [sentences(300), *([sentence] for sentence in sentences(100))]


@pytest.fixture
def replicas():
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(serving(Shouter())) for _ in range(3)]


def connected(replicas):
    return Translator.connect(",".join(replica.url for replica in replicas))


def kill(replica):
    replica.shutdown()
    replica.server_close()


@pytest.mark.parametrize("chosen", [(0, 1, 2), (0, 0, 0)], ids=["replicas", "balancer"])
def test_each_address_has_a_request_in_flight(chosen, replicas):
    meeting = threading.Barrier(3, timeout=30)

    class Meeter(Shouter):
        def run(self, signature, **inputs):
            if "documents" in inputs:
                meeting.wait()
            return super().run(signature, **inputs)

    for replica in replicas:
        replica.session = Meeter()
    translator = connected(replicas[at] for at in chosen)
    assert translator.translate([sentences(90)]) == shouted([sentences(90)])
    assert [len(x.translated) for x in replicas] == [chosen.count(at) for at in range(3)]


def test_a_job_goes_on_while_any_replica_lives(replicas, caplog):
    translator = connected(replicas)
    results = translator.translate_stream([sentences(300)] * 4)
    for replica in replicas:
        assert [next(results)] == shouted([sentences(300)])
        kill(replica)
    assert caplog.text.count(f"{replicas[0].url} has failed") == 1
    with pytest.raises(UserError, match="Cannot reach"):
        next(results)


@pytest.mark.parametrize("fault", [HANG_UP, QUEUE_FULL, error_reply(404, "Servable not found")])
def test_a_failing_replica_rests(fault, replicas):
    translator = connected(replicas)
    replicas[0].faults = [fault] * 100
    assert translator.translate(DOCUMENTS) == shouted(DOCUMENTS)
    assert 100 - 3 <= len(replicas[0].faults) < 100


def test_one_that_was_down_at_first_is_taken_back(replicas, monkeypatch):
    monkeypatch.setattr(server_backend, "_REST_SECONDS", 0)
    replicas[0].faults = [HANG_UP] * 2
    assert connected(replicas).translate([["a"]]) == [["A"]]
    assert replicas[0].translated == [["a"]]


def test_a_time_out_halves_the_request(replicas):
    translator = connected(replicas)
    replicas[0].faults = [TIMED_OUT]
    assert translator.translate([["a"], ["b"]]) == [["A"], ["B"]]
    assert replicas[0].translated == [["a"], ["b"]]


def test_another_export_is_never_used(replicas):
    replicas[2].session = Shouter(weights="other")
    with pytest.raises(UserError, match="serve different exports"):
        connected(replicas)
    replicas[2].faults = [HANG_UP]
    translator = connected(replicas)
    for replica in replicas[:2]:
        kill(replica)
    with pytest.raises(UserError, match="serve different exports"):
        translator.translate([["a"]])


def test_addresses_are_grouped_by_their_model():
    a, b, c = "a/v1/models/en-de", "a/v1/models/en-fr", "b/v1/models/en-de/versions/2"
    assert server_backend.by_model(f"{a},{b},{c}") == [f"{a},{c}", b]
    with pytest.raises(UserError, match="several models"):
        Translator.connect(f"{a},{b}")
