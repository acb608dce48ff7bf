"""Calls LiteRT from a TensorFlow graph, for work on rows with int8 matrix products."""

import ctypes
import functools
import threading
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from docmt_tf.layers.litert import RowFunction
from docmt_tf.runtime import without_log

_MOST_ROWS = 64  # At a time: more are no faster, and each interpreter keeps its largest buffers.
_ALIGNMENT = 64  # TensorFlow copies an array that starts elsewhere.
_thread = threading.local()


class Int8Function:
    """From some tensors of rows [N, any width] to others, of these `widths`.

    `convert` is first called when the function is, so one that is never used costs nothing.
    """

    def __init__(self, convert: Callable[[], bytes], widths: Sequence[int]) -> None:
        _hide_greeting()  # Here, since two workers must not redirect standard error at once.
        self._convert, self._widths = convert, widths
        self.content = b""
        self._converting = threading.Lock()
        self._idle: list[_Engine] = []  # Threads share them, so few are ever made.
        with tf.Graph().as_default() as self._registration:
            call = tf.numpy_function(self._compute, [], tf.float32, stateful=False)
        self.token: bytes = call.op.get_attr("token")  # What a graph of this process calls it.

    def __call__(self, *rows: tf.Tensor) -> list[tf.Tensor]:
        types = [tf.float32] * len(self._widths)
        results = tf.raw_ops.PyFuncStateless(input=rows, token=self.token, Tout=types)
        for result, width in zip(results, self._widths, strict=True):
            result.set_shape([None, width])
        return results

    def prepare(self) -> None:
        """Converts the weights, and lets go of their float32 form."""
        with self._converting:
            if not self.content:
                self.content, self._convert = self._convert(), bytes

    def _compute(self, *rows: np.ndarray) -> list[np.ndarray]:
        _keep_thread_state()
        try:
            engine = self._idle.pop()
        except IndexError:
            self.prepare()
            engine = _Engine(self.content)
        count = len(rows[0])
        results = [_aligned(count, width) for width in self._widths]
        for start in range(0, count, _MOST_ROWS):
            engine.run(rows, results, slice(start, min(start + _MOST_ROWS, count)))
        self._idle.append(engine)
        return results


class _Engine:
    def __init__(self, content: bytes) -> None:
        self._interpreter = interpreter = Interpreter(model_content=content, num_threads=1)
        self._inputs = [x["index"] for x in interpreter.get_input_details()]
        self._outputs = [interpreter.tensor(x["index"]) for x in interpreter.get_output_details()]
        self._row_count = 0

    def run(self, rows: Sequence[np.ndarray], results: Sequence[np.ndarray], part: slice) -> None:
        interpreter, count = self._interpreter, part.stop - part.start
        if count != self._row_count:
            for index, values in zip(self._inputs, rows, strict=True):
                interpreter.resize_tensor_input(index, (count, values.shape[1]))
            interpreter.allocate_tensors()
            self._row_count = count
        for index, values in zip(self._inputs, rows, strict=True):
            interpreter.set_tensor(index, values[part])
        interpreter.invoke()
        for output, result in zip(self._outputs, results, strict=True):
            result[part] = output()


def _keep_thread_state() -> None:
    """Or Python would set up each of TensorFlow's threads anew for every call, mapping memory."""
    if not vars(_thread):
        _thread.state = ctypes.pythonapi.PyGILState_Ensure()


@functools.cache
def _hide_greeting() -> None:
    """LiteRT logs a line when it first runs anything, and has no setting against that."""
    content = RowFunction(lambda rows: [tf.abs(rows)], [1]).litert_model([])
    with without_log(rb"INFO: Created TensorFlow Lite"):
        Interpreter(model_content=content).allocate_tensors()


def _aligned(rows: int, width: int) -> np.ndarray:
    spare = np.empty(4 * rows * width + _ALIGNMENT, np.uint8)
    return np.ndarray((rows, width), np.float32, spare, -spare.ctypes.data % _ALIGNMENT)
