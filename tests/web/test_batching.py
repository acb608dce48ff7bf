"""Many clients at once."""

import signal

from tests.web.stand_in import PATIENCE, Shouter, running, until

LONG = "".join(f"Please wait for train {number}.\n\n" for number in range(1000))


def waiting(server):
    return len(server.service.pairs.all[0]._batcher._short._waiting)


def queued_behind_one(server, clients, texts):
    clients.submit(server.libre, "wait")
    assert server.backend.is_waiting.wait(PATIENCE)
    replies = [clients.submit(server.libre, text) for text in texts]
    until(lambda: waiting(server) == len(texts))
    server.backend.gate.set()
    return [reply.result() for reply in replies]


def test_requests_that_arrive_together_share_a_batch(server, clients):
    texts = [f"text {number}" for number in range(8)]
    replies = queued_behind_one(server, clients, texts)
    assert [x.json()["translatedText"] for x in replies] == list(map(str.upper, texts))
    assert list(map(len, server.backend.batches)) == [1, 8]


def test_a_failure_stays_with_its_request(server, clients):
    replies = queued_behind_one(server, clients, ["a", "crash", "b"])
    assert [x.status_code for x in replies] == [200, 503, 200]
    assert [x.json().get("translatedText") for x in replies] == ["A", None, "B"]
    assert len(server.backend.batches[1]) == 3


def test_a_chat_passes_a_long_file():
    with running(Shouter(controls=(), workers=2)) as server:
        assert server.libre("Hello.").ok
        handle = server.upload("a.txt", LONG).json()
        assert server.backend.is_waiting.wait(PATIENCE)
        assert server.libre("Hello.").json() == {"translatedText": "HELLO."}
        assert len(server.backend.batches) == 3  # The file has left one worker to the chat.
        server.backend.gate.set()
        server.finished(handle)
        assert server.ask(handle, "/result").text == LONG.upper()


def test_a_signal_finishes_the_work_in_hand(clients):
    with running() as server:
        text = clients.submit(server.libre, "wait")
        assert server.backend.is_waiting.wait(PATIENCE)
        handle = server.upload("a.txt", "Please wait.").json()
        server.server.handle_exit(signal.SIGTERM, None)
        refused = server.get("/health"), server.libre("a"), server.upload("a.txt", "a")
        assert [reply.status_code for reply in refused] == [503] * 3
        server.backend.gate.set()
        assert text.result().json() == {"translatedText": "WAIT"}
        server.finished(handle)
        assert server.ask(handle, "/result").text == "PLEASE WAIT.\n"
        server.thread.join(PATIENCE)
        assert not server.thread.is_alive()


def test_a_second_signal_waits_for_nothing():
    with running() as server:
        assert server.upload("a.txt", LONG).ok
        for _ in range(2):
            server.server.handle_exit(signal.SIGTERM, None)
        server.thread.join(PATIENCE)
        assert not server.thread.is_alive() and not server.backend.gate.is_set()
