"""`--mode=serve` under load: many clients, a chat beside a long file, and a long mixed load.

Run from the repository's root, on Linux: python -m benchmarks.front_door --model=en-de
Flags that it does not know go to docmt. The text is model-written, and the clients share the
server's cores.
"""

import argparse
import collections
import contextlib
import itertools
import json
import random
import socket
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import requests
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.commands import DOCMT, measure
from benchmarks.serving import CONVERSATION

_SHORT_DOCUMENT = 5  # Sentences.
_MALFORMED = b"{", b"[]", b"\xff", b'{"text": 1}', b'{"text": ["\\ud800"]}', b" " * 200_000
_ROWS = "clients", "chat", "mixed"


class Door:
    def __init__(self, url: str) -> None:
        self.url = url
        (pair,) = requests.get(f"{url}/v2/glossary-language-pairs").json()["supported_languages"]
        self._languages = pair

    def post(self, path: str, **options: object) -> requests.Response:
        reply = requests.post(f"{self.url}/v2/{path}", **options)
        reply.raise_for_status()
        return reply

    def text(self, lines: Sequence[str], context: str = "") -> list[str]:
        asked = {"text": ["\n".join(lines)], "context": context, **self._languages}
        return self.post("translate", json=asked).json()["translations"][0]["text"].split("\n")

    def upload(self, lines: Sequence[str]) -> Callable[[], str | None]:
        """Returns a function that gives the translation, or None while there is none."""
        files = {"file": ("a.txt", "\n\n".join(lines))}
        handle = self.post("document", data=self._languages, files=files).json()
        path = f"document/{handle.pop('document_id')}"

        def fetch() -> str | None:
            is_over = self.post(path, json=handle).json()["status"] in ("done", "error")
            return self.post(f"{path}/result", json=handle).content.decode() if is_over else None

        return fetch

    def file(self, lines: Sequence[str]) -> str:
        fetch = self.upload(lines)
        while (text := fetch()) is None:
            time.sleep(0.2)
        return text

    def hang_up(self, lines: Sequence[str], is_whole: bool) -> None:
        body = json.dumps({"text": lines, **self._languages}).encode()
        head = (
            "POST /v2/translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        address = urllib.parse.urlsplit(self.url)
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(head.encode() + (body if is_whole else body[:-5]))
            time.sleep(0.02)

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(requests.get(f"{self.url}/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            x.value for x in samples if x.name == name and labels.items() <= x.labels.items()
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--rows", nargs="+", choices=_ROWS, default=_ROWS)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--sentences", type=int, default=2000, help="For the first two rows.")
    parser.add_argument("--seconds", type=float, default=600, help="Of the mixed load.")
    options, flags = parser.parse_known_args()
    command = [*DOCMT, f"--model={options.model}", *flags]
    with _started(command) as door:
        if "clients" in options.rows:
            _many_clients(door, command, options.clients, options.sentences)
        if "chat" in options.rows:
            _chat_beside_a_file(door, options.sentences)
        if "mixed" in options.rows:
            _mixed_load(door, options.clients, options.seconds)


@contextlib.contextmanager
def _started(command: list[str]) -> Iterator[Door]:
    with tempfile.NamedTemporaryFile() as file:
        log = Path(file.name)
        with subprocess.Popen([*command, "--mode=serve", "--port=0"], stderr=file) as process:
            try:
                while "Serving " not in (text := log.read_text()):
                    if process.poll() is not None:
                        raise RuntimeError(text)
                    time.sleep(0.2)
                yield Door(text.split()[-1])
            finally:
                process.terminate()
        print(f"The server's log:\n{log.read_text()}", end="")


def _documents(count: int) -> list[list[str]]:
    turns = itertools.cycle(CONVERSATION[:-1])  # So that documents begin at every turn.
    return [list(itertools.islice(turns, _SHORT_DOCUMENT)) for _ in range(count)]


def _many_clients(door: Door, command: list[str], clients: int, sentences: int) -> None:
    documents = _documents(sentences // _SHORT_DOCUMENT)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(clients) as pool:

        def by_command(own: list[list[str]]) -> tuple[float, list[str]]:
            source, output = (Path(folder, f"{len(own)}.{side}") for side in ("src", "tgt"))
            source.write_text("\n\n".join(map("\n".join, own)))
            files = [f"--input={source}", f"--output={output}", "--input_format=lines"]
            cost = measure([*command, "--mode=translate", *files])
            return cost.seconds, output.read_text().strip().split("\n\n")

        start_up, _ = by_command(documents[:1])
        whole, expected = by_command(documents)
        list(pool.map(door.text, documents[:clients]))
        started = time.perf_counter()
        found = list(map("\n".join, pool.map(door.text, documents)))
        served = time.perf_counter() - started
    same = sum(a == b for a, b in zip(found, expected, strict=True))
    print(
        f"{clients} clients: {sentences / served:.1f} sentences a second. That is "
        f"{whole / served:.0%} of one command's {sentences / whole:.1f}, and "
        f"{(whole - start_up) / served:.0%} of its rate after start-up. "
        f"{same} of {len(documents)} documents have the command's text."
    )


def _chat_beside_a_file(door: Door, sentences: int) -> None:
    def turn(number: int) -> float:
        at = number % (len(CONVERSATION) - 1) + 1
        time.sleep(0.1)
        started = time.perf_counter()
        door.text([CONVERSATION[at]], context=CONVERSATION[at - 1])
        return 1000 * (time.perf_counter() - started)

    idle, busy = list(map(turn, range(3 * (len(CONVERSATION) - 1)))), []
    started = time.perf_counter()
    fetch = door.upload(list(itertools.islice(itertools.cycle(CONVERSATION), sentences)))
    while not busy or fetch() is None:
        busy.append(turn(len(busy)))
    alone, beside = (np.percentile(times, [50, 95]) for times in (idle, busy))
    print(
        f"A chat turn, median and 95th percentile: {alone[0]:.0f} and {alone[1]:.0f} ms when idle, "
        f"{beside[0]:.0f} and {beside[1]:.0f} ms over {len(busy)} turns beside a file, or "
        f"{beside[1] / alone[1]:.1f} times. The file took {time.perf_counter() - started:.0f} s."
    )


def _mixed_load(door: Door, clients: int, seconds: float) -> None:
    """An answer is wrong if it differs from the one that the idle server gave."""
    documents = _documents(len(CONVERSATION) - 1)
    files = [list(itertools.chain(*documents[at : at + 8])) for at in range(2)]
    texts_alone, files_alone = list(map(door.text, documents)), list(map(door.file, files))

    def step(chance: random.Random) -> str:
        at, (kind,) = (
            chance.randrange(len(documents)),
            chance.choices(["text", "file", "malformed", "dropped"], [14, 1, 3, 2]),
        )
        if kind == "text":
            return "right" if door.text(documents[at]) == texts_alone[at] else "wrong"
        if kind == "file":
            return "right" if door.file(files[at % 2]) == files_alone[at % 2] else "wrong"
        if kind == "dropped":
            door.hang_up(documents[at], is_whole=chance.random() < 0.5)
            return kind
        path, headers = (
            chance.choice(["translate", "document"]),
            {"Content-Type": "application/json"},
        )
        door.post(path, data=chance.choice(_MALFORMED), headers=headers)
        return "wrong"

    def client(seed: int) -> list[str]:
        chance, outcomes = random.Random(seed), []
        while time.monotonic() < end:
            try:
                outcomes.append(step(chance))
            except requests.HTTPError as error:
                outcomes.append(f"status {error.response.status_code}")
        return outcomes

    end, megabytes = time.monotonic() + seconds, []
    with ThreadPoolExecutor(clients) as pool:
        outcomes = pool.map(client, range(clients))
        for _ in range(10):
            time.sleep(seconds / 10)
            megabytes.append(round(door.metric("process_resident_memory_bytes") / 2**20))
        counts = collections.Counter(itertools.chain(*outcomes))
    failures = door.metric("docmt_requests_total", status="500")
    print(
        f"{seconds:.0f} s of mixed load: {counts.pop('wrong', 0)} wrong answers and {failures:.0f} "
        f"of status 500, beside {dict(counts)}. Memory after each tenth, in MB: {megabytes}."
    )


if __name__ == "__main__":
    main()
