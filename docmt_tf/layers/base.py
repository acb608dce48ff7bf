"""The base of this package's layers."""

from typing import Any

import keras


class SizedLayer(keras.layers.Layer):
    """A layer that knows its sizes from the config, and so makes its weights in `__init__`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.built = True


def built(layer: keras.layers.Layer, *input_shape: int | None) -> keras.layers.Layer:
    """Makes the weights of a stock Keras layer without calling it."""
    layer.build(input_shape)
    return layer
