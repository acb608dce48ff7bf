"""A new way of using context, in one file: a cache of recent translations, after Tu et al. 2018.

    docmt --mode=train --extensions=examples/gated_cache.py --context=gated_cache \
      --source_prev=2 --target_prev=2 ...

The network translates one sentence at a time. The cache holds its decoder's states for the
previous translations; each new state looks up those that are like it, and a gate mixes them in.
The paper's keys are attention vectors. Ours are made from the states, so any network will do.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf import CONTEXTS, ContextMechanism, TranslationModel
from docmt_tf.config import ModelConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.attention import mask_to_bias
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear
from docmt_tf.models.outputs import Encoding, Memory
from docmt_tf.options import require


class Cache(NamedTuple):
    keys: tf.Tensor  # [B, slots, width]
    values: tf.Tensor  # [B, slots, width]
    is_filled: tf.Tensor  # [B, slots]


@CONTEXTS.register("gated_cache")
class GatedCache(ContextMechanism):
    joins_sources = joins_targets = False

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, query_width: int) -> None:
        super().__init__(config, vocabulary, query_width)
        require(
            0 < config.context.target_prev == config.context.source_prev,
            "--context=gated_cache needs equal --source_prev and --target_prev, of at least 1.",
        )
        self.width = config.network.width
        self.key = Linear(self.width, self.width)
        self.gate = Linear(2 * self.width, self.width, use_bias=True)
        # Zero, so that a model which starts from a sentence model first translates as that does.
        self.projection = Linear(self.width, self.width, initializer="zeros")

    def encode(
        self, model: TranslationModel, window: Window, memory: Memory | None, dropout: Dropout
    ) -> Encoding:
        sources, targets = (
            tf.unstack(x, axis=1) for x in (window.source_before, window.target_before)
        )
        states, is_filled = [], []
        for source, target in zip(sources, targets, strict=True):
            earlier, _ = model.encode_source(window._replace(source=source), dropout)
            tokens = tf.concat([padded.column(model.vocabulary.start_id, target), target], 1)
            states.append(model.decode(earlier, tokens, dropout)[0].features)
            is_filled.append((tokens != padded.PAD) & (padded.lengths(target) > 0)[:, None])
        values = tf.concat(states, 1)
        cache = Cache(self.key(values), values, tf.concat(is_filled, 1))
        return model.encode_source(window, dropout)[0]._replace(reading=cache)

    def mix(self, reading: Cache | tuple[()], features: tf.Tensor) -> tf.Tensor:
        if not reading:  # The cache itself is being filled.
            return features
        is_filled = reading.is_filled[:, None]
        scores = tf.matmul(features, reading.keys, transpose_b=True) * self.width**-0.5
        weights = tf.nn.softmax(scores + mask_to_bias(is_filled, self.compute_dtype))
        found = tf.matmul(weights * tf.cast(is_filled, weights.dtype), reading.values)
        gate = tf.sigmoid(self.gate(tf.concat([features, found], -1)))
        return features + gate * self.projection(found)
