"""Matrix products in int8, as an op that calls LiteRT from a TensorFlow graph."""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from docmt_tf.layers.exact import round_vectors
from docmt_tf.runtime import without_log

_MOST_ROWS = 256  # At a time: more are no faster, and an interpreter keeps its largest buffers.
_ALIGNMENT = 64  # TensorFlow copies an array that starts elsewhere.
_LARGEST = 127
_PER_CHANNEL_VERSION = 12  # Of FULLY_CONNECTED, with float rows and a scale for each output.
_ABSENT = -1


class Dense(NamedTuple):
    kernel: np.ndarray  # [outputs, inputs]
    bias: np.ndarray | None = None
    relu: bool = False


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
                self.content, self._layers = _litert_model(self._layers()), tuple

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
        Interpreter(
            model_content=_litert_model([Dense(np.ones((1, 1), np.float32))])
        ).allocate_tensors()


def _aligned(rows: int, width: int) -> np.ndarray:
    spare = np.empty(4 * rows * width + _ALIGNMENT, np.uint8)
    return np.ndarray((rows, width), np.float32, spare, -spare.ctypes.data % _ALIGNMENT)


def _litert_model(layers: Sequence[Dense]) -> bytes:
    """The chain of layers with int8 weights, for any number of rows.

    Each output has its own scale. LiteRT gives each row of activations one, as it runs.
    """
    graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
    buffers = [schema.BufferT()]

    def add(tensor: schema.TensorT, values: np.ndarray | None = None) -> int:
        if values is not None:
            tensor.shape, tensor.buffer = values.shape, len(buffers)
            buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))
        graph.tensors.append(tensor)
        return len(graph.tensors) - 1

    rows = add(_rows(layers[0].kernel.shape[1]))
    for kernel, bias, relu in layers:
        operands = [rows, add(*_quantized(kernel))]
        operands.append(_ABSENT if bias is None else add(schema.TensorT(), bias))
        rows = add(_rows(len(kernel)))
        graph.operators.append(_product(operands, rows, relu))
    graph.outputs = [rows]

    code = schema.BuiltinOperator.FULLY_CONNECTED
    operator = schema.OperatorCodeT(code, version=_PER_CHANNEL_VERSION, builtinCode=code)
    model = schema.ModelT(version=3, operatorCodes=[operator], subgraphs=[graph], buffers=buffers)
    builder = flatbuffers.Builder(sum(x.kernel.size + 20 * len(x.kernel) + 1000 for x in layers))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _rows(width: int) -> schema.TensorT:
    return schema.TensorT(shape=[1, width], shapeSignature=[-1, width])


def _quantized(kernel: np.ndarray) -> tuple[schema.TensorT, np.ndarray]:
    largest = np.maximum(kernel.max(1), -kernel.min(1))
    scales = np.where(largest > 1e-20, largest / _LARGEST, np.float32(1))
    steps = kernel / scales[:, None]
    zeros = np.zeros(len(kernel), np.int64)
    parameters = schema.QuantizationParametersT(scale=scales, zeroPoint=zeros)
    tensor = schema.TensorT(type=schema.TensorType.INT8, quantization=parameters)
    return tensor, np.rint(steps, out=steps).astype(np.int8)


def _product(operands: list[int], result: int, relu: bool) -> Any:
    activations = schema.ActivationFunctionType
    return schema.OperatorT(
        inputs=operands,
        outputs=[result],
        builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
        builtinOptions=schema.FullyConnectedOptionsT(
            fusedActivationFunction=activations.RELU if relu else activations.NONE,
            asymmetricQuantizeInputs=True,
        ),
    )
