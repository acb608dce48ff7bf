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

    def __init__(self, process, path, is_optimized=True):
        self._process, self._export = process, (path, is_optimized)

    @property
    def signatures(self):
        return self._process.submit(_signatures, self._export).result()

    def run(self, signature, **inputs):
        return self._process.submit(_run, self._export, signature, inputs).result()

    def run_from_threads(self, calls, threads, seconds):
        """Returns every (index into `calls`, outputs, resident pages), in order of time."""
        return self._process.submit(
            _run_from_threads, self._export, calls, threads, seconds
        ).result()


@functools.lru_cache(maxsize=3)
def _session(path, is_optimized):
    from docmt_tf.serving.session import ExportSession, tf

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": not is_optimized})
    return ExportSession(path)


def _signatures(export):
    return list(_session(*export).signatures)


def _run(export, signature, inputs):
    return _session(*export).run(signature, **inputs)


def _run_from_threads(export, calls, threads, seconds):
    answers, deadline = [], time.monotonic() + seconds

    def keep_calling(index):
        while time.monotonic() < deadline:
            index = (index + 1) % len(calls)
            outputs = _run(export, *calls[index])
            answers.append((index, outputs, int(Path("/proc/self/statm").read_text().split()[1])))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(keep_calling, range(threads)))
    return answers
