"""tensorflow-text's SentencePiece tokenizer, made to outlive TensorFlow's kernel cache."""

import hashlib

import tensorflow as tf
import tensorflow_text as tf_text
from tensorflow_text.python.ops.sentencepiece_tokenizer import gen_sentencepiece_tokenizer


class _NamedModel(tf.saved_model.experimental.TrackableResource):
    def __init__(self, model: bytes) -> None:
        super().__init__()
        self._model = model
        _ = self.resource_handle  # Creates it now, outside any function.

    def _create_resource(self) -> tf.Tensor:
        name = f"sentencepiece_{hashlib.sha256(self._model).hexdigest()[:16]}"
        return gen_sentencepiece_tokenizer.sentencepiece_op(model=self._model, shared_name=name)


def lasting_tokenizer(model: bytes) -> tf_text.SentencepieceTokenizer:
    """The stock one has no name, so any later `tf.random.set_seed` frees its model."""
    with tf.init_scope():
        tokenizer = tf_text.SentencepieceTokenizer(model)
        tokenizer._model_resource = _NamedModel(model)
    return tokenizer
