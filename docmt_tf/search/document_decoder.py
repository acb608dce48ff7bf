"""Translates documents of token ids: one pass, or several for a target memory."""

import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import any_sizes, put, take
from docmt_tf.data.windows import Sentences
from docmt_tf.models.outputs import Memory
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.beam_search import Hypotheses
from docmt_tf.search.decoding_pass import DecodingPass
from docmt_tf.search.review import Review
from docmt_tf.search.schedule import blocks_of
from docmt_tf.search.table import Decoded

_ANY_DISTANCE = 1 << 20


def context_reach(config: SearchConfig) -> int:
    """How many sentences a window may show on either side."""
    if not config.use_context:
        return 0
    return _ANY_DISTANCE if config.max_context is None else config.max_context


class DocumentDecoder:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int = 1
    ) -> None:
        self._model = model
        self._config = config
        self._context = model.config.context
        self.alternatives = alternatives
        self._one_pass = DecodingPass(model, config, alternatives, context_reach(config))

    def remember(self, sentences: Sentences) -> Memory | None:
        """The documents' memories before any draft, or None if they are not read."""
        if not self._config.reads_memory(self._context):
            return None
        summaries = tf.cast(self.summarize(sentences.source), self._model.compute_dtype)
        return self._model.remember(summaries, sentences.document)

    def summarize(self, source: tf.Tensor) -> tf.Tensor:
        return map_in_batches(
            lambda rows: tf.cast(self._model.summarize(tf.gather(source, rows)), tf.float32),
            padded.lengths(source),
            tf.zeros([0, self._model.summary_width]),
            self._config.decode_batch_size,
        )

    def __call__(
        self,
        sentences: Sentences,
        wanted: tf.Tensor,
        block: tf.Tensor,
        review: Review | None = None,
    ) -> Decoded:
        """Translates the `wanted` sentences; the others keep their target as context.

        With a target memory this is block coordinate descent: each pass reads the one before,
        and a document is left alone once a pass has changed nothing in it.
        """
        memory = self.remember(sentences)
        if memory is None or not self._model.revises:
            return self._one_pass(sentences, wanted, block, memory, review)

        def revise(passes: tf.Tensor, unsettled: tf.Tensor, before: Decoded) -> tuple:
            cells = tf.ensure_shape(before.hypotheses.state[:, 0], memory.target.shape)
            cells = tf.cast(cells, memory.target.dtype)
            revised = self._one_pass(sentences, unsettled, block, memory.with_drafts(cells), review)
            rows = padded.indices(unsettled)
            after = put(before, rows, take(revised, rows))
            changed = after.hypotheses.tokens[:, 0] != before.hypotheses.tokens[:, 0]
            in_document = tf.math.unsorted_segment_max(
                tf.cast(tf.reduce_any(changed, 1), tf.int32),
                sentences.document,
                padded.longest(sentences.document) + 1,
            )
            return passes + 1, wanted & (tf.gather(in_document, sentences.document) > 0), after

        def goes_on(passes: tf.Tensor, unsettled: tf.Tensor, _: Decoded) -> tf.Tensor:
            return (passes < self._config.max_passes) & tf.reduce_any(unsettled)

        loop = (tf.constant(0), wanted, self._one_pass.nothing(sentences))
        return tf.while_loop(goes_on, revise, loop, any_sizes(loop))[2]

    def draft(self, sentences: Sentences, memory: Memory | None) -> Hypotheses:
        """A first translation of every sentence, which has seen no reference."""
        block = blocks_of(sentences.document, self._config.block_size)
        unseen = sentences._replace(target=sentences.target[:, :0])
        everything = tf.ones_like(block, tf.bool)
        return self._one_pass(unseen, everything, block, memory).hypotheses
