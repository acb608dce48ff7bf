"""A chain of dense layers with int8 weights, as a LiteRT model that takes any number of rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_LARGEST = 127
_PER_CHANNEL_VERSION = 12  # Of FULLY_CONNECTED, with float rows and a scale for each output.
_ABSENT = -1


class Dense(NamedTuple):
    kernel: np.ndarray  # [outputs, inputs]
    bias: np.ndarray | None = None
    relu: bool = False


def convert(layers: Sequence[Dense]) -> bytes:
    """Each output has its own scale. LiteRT gives each row of activations one, as it runs."""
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
