"""Token embeddings that also serve as the output layer."""

import keras
import tensorflow as tf

from docmt_tf.layers.base import SizedLayer


class Embedding(SizedLayer):
    """With `frozen_rows`, only the rows after them are trained, as the weight `added`."""

    def __init__(self, size: int, width: int, frozen_rows: int = 0) -> None:
        super().__init__()
        normal = keras.initializers.RandomNormal(stddev=width**-0.5)
        self.table = self.add_weight(
            (frozen_rows or size, width), normal, trainable=not frozen_rows, autocast=False
        )
        self.added = None
        if 0 < frozen_rows < size:
            self.added = self.add_weight((size - frozen_rows, width), "zeros", autocast=False)

    def call(self, ids: tf.Tensor) -> tf.Tensor:
        """Padding reads row 0; callers mask it."""
        rows = self.table.shape[0]
        vectors = tf.gather(self.matrix(), tf.clip_by_value(ids, 0, rows - 1))
        if self.added is not None:
            added = tf.gather(self.added.value, tf.maximum(ids - rows, 0))
            vectors = tf.where((ids >= rows)[..., None], added, vectors)
        return tf.cast(vectors, self.compute_dtype)

    def matrix(self) -> tf.Tensor:
        """Gathering from the variable itself would make each later read of it a full copy."""
        return tf.convert_to_tensor(self.table)

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """[N, width] to float32 [N, size]."""
        parts = [
            tf.matmul(features, tf.cast(rows.value, features.dtype), transpose_b=True)
            for rows in (self.table, self.added)
            if rows is not None
        ]
        return tf.cast(tf.concat(parts, axis=1), tf.float32)
