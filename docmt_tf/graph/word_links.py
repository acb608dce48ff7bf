"""The graph that says which pieces of a sentence its translation's pieces stand for."""

import tensorflow as tf

from docmt_tf import limits
from docmt_tf.data import padded, ragged
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import take
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.models.translation_model import TranslationModel

_LINKS_A_PIECE = 4
_BATCH_SIZE = 32


def word_links(model: TranslationModel, sources: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
    """For each pair [N], triples such as "4,9,87": two pieces' ends in bytes, and a weight."""
    vocabulary, rows = model.vocabulary, tf.range(tf.size(sources))
    (source, source_ends), (target, target_ends) = (
        tokenizer.with_ends(_valid(texts), limits.MAX_SENTENCE_TOKENS)
        for tokenizer, texts in ((vocabulary.source, sources), (vocabulary.target, targets))
    )
    sentences = Sentences(source, target, rows, rows)

    def link(some: tf.Tensor) -> tf.Tensor:
        window = build_windows(sentences, some, model.config.context, 0, 0)
        layers = model.source_attention(window)
        if not layers:
            return tf.fill(tf.shape(some), "")
        # The lower layers look at the source of the piece that they read, and the upper ones at
        # that of the piece that they predict (Chen et al. 2020).
        middle = len(layers) // 2
        parts = [x[:, 1:] for x in layers[:middle]] + [x[:, :-1] for x in layers[middle:]]
        weights = tf.cast(tf.add_n(parts), tf.float32) / len(parts)  # [B, T, at least S]
        weights *= tf.sequence_mask(
            padded.lengths(window.source), tf.shape(weights)[2], tf.float32
        )[:, None]
        weights, columns = tf.math.top_k(
            tf.pad(weights, [[0, 0], [0, 0], [0, _LINKS_A_PIECE]]), _LINKS_A_PIECE
        )
        thousandths = tf.cast(1000 * weights, tf.int32)
        is_piece = tf.sequence_mask(padded.lengths(window.target), tf.shape(weights)[1])
        cells = tf.cast(tf.where((thousandths > 0) & is_piece[:, :, None]), tf.int32)
        own_sources, own_targets = take((source_ends, target_ends), some)
        numbers = (
            tf.gather_nd(own_sources, tf.stack([cells[:, 0], tf.gather_nd(columns, cells)], 1)),
            tf.gather_nd(own_targets, cells[:, :2]),
            tf.gather_nd(thousandths, cells),
        )
        triples = tf.strings.join(list(map(tf.as_string, numbers)), ",")
        return ragged.join(triples, cells[:, 0], tf.size(some), " ")

    lengths = padded.lengths(source) + padded.lengths(target)
    return map_in_batches(link, lengths, sources[:0], _BATCH_SIZE)


def _valid(texts: tf.Tensor) -> tf.Tensor:
    fits = tf.strings.length(texts) <= limits.MAX_LINE_BYTES
    return tf.strings.unicode_transcode(
        tf.where(fits, texts, ""), "UTF-8", "UTF-8", errors="ignore"
    )
