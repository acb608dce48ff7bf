"""Runs one graph on several cores at once, with one copy of the weights."""

import concurrent.futures
import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import tensorflow as tf

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")


def give_ops_one_thread() -> None:
    """Workers get in each other's way if each of their ops also spreads over the cores.

    The user's own setting wins, and TensorFlow takes none once it has run anything.
    """
    threading = tf.config.threading
    if not (threading.get_intra_op_parallelism_threads() or "TF_NUM_INTRAOP_THREADS" in os.environ):
        with contextlib.suppress(RuntimeError):
            threading.set_intra_op_parallelism_threads(1)


def on_workers(
    function: Callable[[_Part], _Result], parts: Sequence[_Part], workers: int
) -> Iterator[_Result]:
    """Like `map`. The threads are new, since each reads TensorFlow's options only once."""
    if min(workers, len(parts)) < 2:
        yield from map(function, parts)
        return
    with concurrent.futures.ThreadPoolExecutor(workers) as pool:
        yield from pool.map(function, parts)


@contextlib.contextmanager
def optimizing(is_allowed: bool) -> Iterator[None]:
    """Whether TensorFlow may optimise the graphs that run inside, which changes last bits."""
    option = "disable_meta_optimizer"
    was_disabled = tf.config.optimizer.get_experimental_options().get(option, False)
    tf.config.optimizer.set_experimental_options({option: was_disabled or not is_allowed})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({option: was_disabled})
