"""Runs exports in a process that has never seen their models, as a server would."""

import functools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path


class FreshProcess(ProcessPoolExecutor):
    def __init__(self):
        super().__init__(1, multiprocessing.get_context("spawn"))


class RemoteSession:
    """An `ExportSession` that lives in a fresh process."""

    def __init__(self, process, path):
        self._process, self._path = process, path

    @property
    def signatures(self):
        return self._process.submit(_signatures, self._path).result()

    def run(self, signature, **inputs):
        return self._process.submit(_run, self._path, signature, inputs).result()

    def run_from_threads(self, calls, threads, seconds):
        """Returns every (index into `calls`, outputs, resident pages), in order of time."""
        return self._process.submit(_run_from_threads, self._path, calls, threads, seconds).result()


@functools.lru_cache(maxsize=3)
def _session(path):
    from docmt_tf.serving.session import ExportSession

    return ExportSession(path)


def _signatures(path):
    return list(_session(path).signatures)


def _run(path, signature, inputs):
    return _session(path).run(signature, **inputs)


def _run_from_threads(path, calls, threads, seconds):
    answers, deadline = [], time.monotonic() + seconds

    def keep_calling(index):
        while time.monotonic() < deadline:
            index = (index + 1) % len(calls)
            outputs = _run(path, *calls[index])
            answers.append((index, outputs, int(Path("/proc/self/statm").read_text().split()[1])))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(keep_calling, range(threads)))
    return answers
