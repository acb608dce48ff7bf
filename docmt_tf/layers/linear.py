"""A dense layer with an optional low-rank adapter."""

import keras
import tensorflow as tf

from docmt_tf.layers.base import SizedLayer


class Linear(SizedLayer):
    """With an adapter, the kernel is frozen and `down @ up` is learnt beside it.

    Keras's `Dense.enable_lora` adds the product to the kernel first, which costs a full
    kernel gradient at every step.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        use_bias: bool = False,
        adapter_rank: int = 0,
        initializer: str = "glorot_uniform",
    ) -> None:
        super().__init__()
        # Stored as [outputs, inputs], which oneDNN multiplies about a quarter faster.
        self.kernel = self.add_weight((outputs, inputs), initializer, trainable=not adapter_rank)
        self.bias = self.add_weight((outputs,), "zeros") if use_bias else None
        self.down = self.up = None
        if adapter_rank:
            self.down = self.add_weight((inputs, adapter_rank), "lecun_uniform")
            self.up = self.add_weight((adapter_rank, outputs), "zeros")
        self._shape = outputs, inputs

    def drop_weights(self) -> None:
        """As `del` would, under which Keras collects all garbage each time."""
        for weight in self.weights:
            self._untrack_variable(weight)
        self.kernel = self.bias = None

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        if inputs.shape.rank == 2:
            return self._project(inputs)
        outputs, width = self._shape
        flat = self._project(tf.reshape(inputs, [-1, width]))
        return tf.reshape(flat, [*keras.ops.shape(inputs)[:-1], outputs])

    def _project(self, rows: tf.Tensor) -> tf.Tensor:
        outputs = tf.matmul(rows, self.kernel, transpose_b=True)
        if self.bias is not None:
            outputs = tf.nn.bias_add(outputs, self.bias)
        if self.down is not None:
            outputs += tf.matmul(tf.matmul(rows, self.down), self.up)
        return outputs
