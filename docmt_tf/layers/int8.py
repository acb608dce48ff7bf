"""Matrix products in int8, as an op that calls LiteRT from a TensorFlow graph."""

import functools
import threading
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from docmt_tf.layers.exact import round_vectors
from docmt_tf.layers.litert import Dense, convert
from docmt_tf.runtime import without_log

_MOST_ROWS = 256  # At a time: more are no faster, and an interpreter keeps its largest buffers.
_ALIGNMENT = 64  # TensorFlow copies an array that starts elsewhere.


class Int8Product:
    """From rows [N, inputs] to [N, outputs]. No row's result depends on another row.

    `layers` is first called when the product is, so one that is never used costs nothing.
    With a `vector_width`, the result is rounded for attention; see `exact.py`.
    """

    def __init__(
        self, layers: Callable[[], Sequence[Dense]], outputs: int, vector_width: int = 0
    ) -> None:
        _hide_greeting()  # Here, since two workers must not redirect standard error at once.
        self._layers, self._outputs, self._vector_width = layers, outputs, vector_width
        self.content = b""
        self._converting = threading.Lock()
        self._idle: list[_Engine] = []  # Threads share them, so few are ever made.
        with tf.Graph().as_default() as self._registration:
            call = tf.numpy_function(self._multiply, [], tf.float32, stateful=False)
        self.token: bytes = call.op.get_attr("token")  # What a graph of this process calls it.

    def __call__(self, rows: tf.Tensor) -> tf.Tensor:
        (result,) = tf.raw_ops.PyFuncStateless(input=[rows], token=self.token, Tout=[tf.float32])
        result.set_shape([None, self._outputs])
        return result

    def prepare(self) -> None:
        """Converts the weights, and lets go of their float32 form."""
        with self._converting:
            if not self.content:
                self.content, self._layers = convert(self._layers()), tuple

    def _multiply(self, rows: np.ndarray) -> np.ndarray:
        try:
            engine = self._idle.pop()
        except IndexError:
            self.prepare()
            engine = _Engine(self.content)
        result = _aligned(len(rows), self._outputs)
        for start in range(0, len(rows), _MOST_ROWS):
            part = result[start : start + _MOST_ROWS]
            engine.run(rows[start : start + _MOST_ROWS], part)
            if self._vector_width:
                round_vectors(part.reshape(-1, self._vector_width))
        self._idle.append(engine)
        return result


class _Engine:
    def __init__(self, content: bytes) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._result = self._interpreter.tensor(self._interpreter.get_output_details()[0]["index"])
        self._row_count = 0

    def run(self, rows: np.ndarray, result: np.ndarray) -> None:
        if len(rows) != self._row_count:
            self._interpreter.resize_tensor_input(0, rows.shape)
            self._interpreter.allocate_tensors()
            self._row_count = len(rows)
        self._interpreter.set_tensor(0, rows)
        self._interpreter.invoke()
        result[:] = self._result()


@functools.cache
def _hide_greeting() -> None:
    """LiteRT logs a line when it first runs anything, and has no setting against that."""
    with without_log(rb"INFO: Created TensorFlow Lite"):
        Interpreter(model_content=convert([Dense(np.ones((1, 1), np.float32))])).allocate_tensors()


def _aligned(rows: int, width: int) -> np.ndarray:
    spare = np.empty(4 * rows * width + _ALIGNMENT, np.uint8)
    return np.ndarray((rows, width), np.float32, spare, -spare.ctypes.data % _ALIGNMENT)
