"""Lets a layer show TensorBoard what happens inside it, at no cost outside of training."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator, Mapping

import tensorflow as tf

Measures = dict[str, tf.Tensor]  # Scalars, by their tags.

_collected = contextvars.ContextVar[Measures | None]("measures", default=None)


@contextlib.contextmanager
def collecting(measures: Measures | None) -> Iterator[None]:
    token = _collected.set(measures)
    try:
        yield
    finally:
        _collected.reset(token)


def measure(group: str, compute: Callable[[], Mapping[str, tf.Tensor]]) -> None:
    """Call it outside of the graph's loops, whose tensors cannot leave them."""
    if (measures := _collected.get()) is not None:
        measures |= {f"{group}/{name}": tf.cast(x, tf.float32) for name, x in compute().items()}
