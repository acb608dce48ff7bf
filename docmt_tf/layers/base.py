"""The base of this package's layers."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Any

import keras

_blank = contextvars.ContextVar("blank", default=False)


@contextlib.contextmanager
def blank_weights() -> Iterator[None]:
    """Layers made inside start at zero: drawing weights that are then replaced takes seconds."""
    token = _blank.set(True)
    try:
        yield
    finally:
        _blank.reset(token)


class SizedLayer(keras.layers.Layer):
    """A layer that knows its sizes from the config, and so makes its weights in `__init__`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.built = True

    def add_weight(self, shape: Any = None, initializer: Any = None, **kwargs: Any) -> Any:
        return super().add_weight(shape, "zeros" if _blank.get() else initializer, **kwargs)


def built(layer: keras.layers.Layer, *input_shape: int | None) -> keras.layers.Layer:
    """Makes the weights of a stock Keras layer without calling it."""
    layer.build(input_shape)
    return layer
