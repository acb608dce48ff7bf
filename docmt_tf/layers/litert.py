"""Rewrites a traced function of rows as a LiteRT model, with int8 matrix products.

TensorFlow's converter takes seconds for each model. This knows only the ops of our layers.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import flatbuffers
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

_OPS = schema.BuiltinOperator
_ELEMENTWISE = {
    "Abs": _OPS.ABS,
    "AddV2": _OPS.ADD,
    "BiasAdd": _OPS.ADD,
    "Mul": _OPS.MUL,
    "RealDiv": _OPS.DIV,
    "Relu": _OPS.RELU,
    "Rsqrt": _OPS.RSQRT,
    "Sigmoid": _OPS.LOGISTIC,
    "Square": _OPS.SQUARE,
    "Sub": _OPS.SUB,
}
_REDUCTIONS = {"Max": _OPS.REDUCE_MAX, "Sum": _OPS.SUM}
_IN_GELU = re.compile(r"(.*\bGelu(?:_\d+)?/)")
_LARGEST = 127
_PER_CHANNEL_VERSION = 12  # Of FULLY_CONNECTED, with float rows and a scale for each output.
_ABSENT = -1


class RowFunction:
    """A function from rows [N, width] to others, in which no row affects another."""

    def __init__(self, function: Callable[..., Sequence[tf.Tensor]], widths: Sequence[int]) -> None:
        specs = [tf.TensorSpec([None, width]) for width in widths]
        traced = tf.function(lambda *rows: function(*rows), autograph=False)
        self._graph = traced.get_concrete_function(*specs).graph
        self._inputs = self._graph.inputs[: len(widths)]
        self.widths: list[int] = [result.shape[1] for result in self._graph.outputs]
        self.handles: list[tf.Tensor] = self._graph.external_captures  # Of the weights it reads.

    def litert_model(self, weights: Sequence[np.ndarray]) -> bytes:
        """With these values for its `handles`, for any number of rows.

        Each output of a product has its own scale. LiteRT gives each row one, as it runs.
        """
        names = (capture.name for capture in self._graph.internal_captures)
        return _Writer(dict(zip(names, weights, strict=True))).model(
            self._inputs, self._graph.outputs
        )


class _Writer:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights
        self._graph = schema.SubGraphT(tensors=[], operators=[])
        self._buffers = [schema.BufferT()]
        self._codes: list[int] = []
        self._numbers: dict[str, int] = {}  # Of the tensors that have been written.

    def model(self, inputs: Sequence[tf.Tensor], outputs: Sequence[tf.Tensor]) -> bytes:
        self._numbers = {rows.name: self._rows(rows) for rows in inputs}
        self._graph.inputs = list(self._numbers.values())
        self._graph.outputs = list(map(self._number, outputs))
        versions = {_OPS.FULLY_CONNECTED: _PER_CHANNEL_VERSION}
        codes = [
            schema.OperatorCodeT(min(code, 127), version=versions.get(code, 1), builtinCode=code)
            for code in self._codes
        ]
        model = schema.ModelT(3, codes, [self._graph], buffers=self._buffers)
        builder = flatbuffers.Builder(sum(x.size + 20 * len(x) for x in self._weights.values()))
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _number(self, tensor: tf.Tensor) -> int:
        if tensor.name not in self._numbers:
            self._numbers[tensor.name] = self._write(tensor)
        return self._numbers[tensor.name]

    def _write(self, tensor: tf.Tensor) -> int:
        kind, inputs = tensor.op.type, list(tensor.op.inputs)
        if (values := self._values(tensor)) is not None:
            is_index = values.dtype.kind == "i"
            number_type = schema.TensorType.INT32 if is_index else schema.TensorType.FLOAT32
            return self._constant(schema.TensorT(type=number_type), np.atleast_1d(values))
        if kind in ("Identity", "IdentityN"):
            return self._number(inputs[tensor.value_index])
        result = functools.partial(self._result, tensor)
        if gelu := _IN_GELU.match(tensor.name):  # One op, where TensorFlow has several.
            ops = [op for op in tensor.graph.get_operations() if op.name.startswith(gelu[1])]
            rows = next(x for op in ops for x in op.inputs if not x.name.startswith(gelu[1]))
            options = schema.GeluOptionsT(approximate=any(op.type == "Tanh" for op in ops))
            return result(_OPS.GELU, [self._number(rows)], options)
        if kind == "MatMul":
            operands = [self._number(inputs[0]), self._kernel(self._values(inputs[1])), _ABSENT]
            options = schema.FullyConnectedOptionsT(asymmetricQuantizeInputs=True)
            return result(_OPS.FULLY_CONNECTED, operands, options)
        operands = list(map(self._number, inputs))
        if kind in _REDUCTIONS:
            return result(_REDUCTIONS[kind], operands, schema.ReducerOptionsT(keepDims=True))
        return result(_OPS.RESHAPE if kind == "Reshape" else _ELEMENTWISE[kind], operands)

    def _values(self, tensor: tf.Tensor) -> Any:
        """Of a weight or a constant; else None."""
        if tensor.op.type == "ReadVariableOp":
            return self._weights[tensor.op.inputs[0].name]
        return np.asarray(tf.get_static_value(tensor)) if tensor.op.type == "Const" else None

    def _result(self, like: tf.Tensor, code: int, operands: list[int], options: Any = None) -> int:
        self._codes += [code] * (code not in self._codes)
        operator = schema.OperatorT(self._codes.index(code), operands, [self._rows(like)])
        if options:
            kind = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
            operator.builtinOptionsType, operator.builtinOptions = kind, options
        self._graph.operators.append(operator)
        return operator.outputs[0]

    def _rows(self, like: tf.Tensor) -> int:
        shape = like.shape.as_list()[1:]
        return self._added(schema.TensorT(shape=[1, *shape], shapeSignature=[-1, *shape]))

    def _kernel(self, kernel: np.ndarray) -> int:
        largest = np.maximum(kernel.max(1), -kernel.min(1))
        scales = np.where(largest > 1e-20, largest / _LARGEST, np.float32(1))
        steps = kernel / scales[:, None]
        zeros = np.zeros(len(kernel), np.int64)
        parameters = schema.QuantizationParametersT(scale=scales, zeroPoint=zeros)
        tensor = schema.TensorT(type=schema.TensorType.INT8, quantization=parameters)
        return self._constant(tensor, np.rint(steps, out=steps).astype(np.int8))

    def _constant(self, tensor: schema.TensorT, values: np.ndarray) -> int:
        tensor.shape, tensor.buffer = values.shape, len(self._buffers)
        self._buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))
        return self._added(tensor)

    def _added(self, tensor: schema.TensorT) -> int:
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1
