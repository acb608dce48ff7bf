"""Context in one pass: a sentence also attends to the keys and values of its neighbours.

Each sentence is tokenised as a sentence model takes it, and cross-attention sees only its own
source. Its neighbours' states were computed in their own context, so a run of sentences is a
chain, as in Transformer-XL (Dai et al. 2019). A chain is computed in either of two ways:
- all at once, as the consecutive rows of a batch, for training and scoring;
- in order, for translating: the sources at once, then each translation against what is `Kept`.
"""

import dataclasses
from typing import Any, NamedTuple

import tensorflow as tf

from docmt_tf.config import ContextConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import take
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.neighbours import Kept, Reach
from docmt_tf.models.context.mechanism import ContextMechanism
from docmt_tf.models.outputs import Encoding, Predictions, Stage
from docmt_tf.models.translation_model import TranslationModel


class Carried(NamedTuple):
    """A memory of all that some sentences need of their chains, by their windows' `place`."""

    encoding: Encoding


class EncodedSources(NamedTuple):
    """The encoder's work on many sentences, without padding."""

    states: tf.Tensor  # [tokens, width]
    slots: tf.Tensor  # [tokens]
    lengths: tf.Tensor  # [sentences]

    @classmethod
    def nothing(cls, model: TranslationModel) -> "EncodedSources":
        none = tf.zeros([0], tf.int32)
        return cls(tf.zeros([0, model.config.network.width], model.compute_dtype), none, none)

    def at(self, rows: tf.Tensor) -> Encoding:
        present = tf.sequence_mask(tf.gather(self.lengths, rows))
        starts = tf.gather(tf.cumsum(self.lengths, exclusive=True), rows)
        places = tf.where(present, starts[:, None] + tf.range(tf.shape(present)[1]), 0)
        states, slots = take((self.states, self.slots), places)
        return Encoding.of((states, tf.where(present, slots, 0)), tf.zeros_like(states[:, 0]))


class Carry(ContextMechanism):
    joins_sources = joins_targets = False

    def encode(
        self, model: TranslationModel, window: Window, memory: Any, dropout: Dropout
    ) -> Encoding:
        """With a `Reach` for a memory, the rows are a chain. With none, each window is one."""
        if isinstance(memory, Carried):
            return take(memory.encoding, window.place)
        if isinstance(memory, Reach):
            return _encode_chain(model, window, memory, dropout)
        if not (window.source_before.shape[1] or window.source_after.shape[1]):
            return model.encode_source(window, dropout)[0]
        chains, current = _as_chains(window)
        return take(carried_in(model, chains), current)

    def stages(self, translation: Stage) -> list[Stage]:
        def predict(window: Window, _: None, dropout: Dropout, weight: float) -> Predictions:
            return translation.predict(window, reach_of(window), dropout, weight)

        return [dataclasses.replace(translation, predict=predict)]


def reach_of(window: Window) -> Reach:
    """Of windows of consecutive sentences: their filled slots, up to the first empty one."""

    def filled(slots: tf.Tensor, reverse: bool) -> tf.Tensor:
        is_filled = tf.cast(padded.lengths(slots) > 0, tf.int32)
        return tf.reduce_sum(tf.math.cumprod(is_filled, 1, reverse=reverse), 1)

    return Reach(filled(window.source_before, True), filled(window.source_after, False))


def carried_in(model: TranslationModel, chain: Window) -> Encoding:
    """Each row's encoding, with what it is to see of the translations in the rows before it."""
    encoding = _encode_chain(model, chain, reach_of(chain), NO_DROPOUT, by_length=True)
    if not encoding.reading:
        return encoding
    # A row that no other sees is not read.
    is_seen = tf.roll(encoding.reading.before, -1, 0) > 0
    tokens = _from_start(model, padded.keep(chain.target, is_seen[:, None]))
    return encoding._replace(reading=model.kept_around(encoding, tokens, 1)[0])


def encode_sources(model: TranslationModel, chain: Window) -> EncodedSources:
    states, slots = _encode_chain(model, chain, reach_of(chain), NO_DROPOUT, by_length=True).source
    cells, lengths = tf.where(slots != 0), tf.math.count_nonzero(slots, 1, dtype=tf.int32)
    return EncodedSources(tf.gather_nd(states, cells), tf.gather_nd(slots, cells), lengths)


def after_reading(
    model: TranslationModel, encoding: Encoding, target: tf.Tensor, reach: int
) -> Kept:
    """What the next sentence is to see, once this one has the translation `target` [B, T]."""
    sentences = min(model.config.context.target_prev, reach)
    return model.kept_around(encoding, _from_start(model, target), sentences)[1]


def _encode_chain(
    model: TranslationModel, window: Window, reach: Reach, dropout: Dropout, by_length: bool = False
) -> Encoding:
    context = model.config.context
    sources = reach._replace(before=tf.minimum(reach.before, context.source_prev))
    encoding, _ = model.encode_source(window, dropout, (sources, by_length))
    targets = Reach(tf.minimum(reach.before, context.target_prev), tf.zeros_like(reach.after))
    return encoding._replace(reading=targets if context.target_prev else ())


def _from_start(model: TranslationModel, target: tf.Tensor) -> tf.Tensor:
    return padded.pack(tf.concat([padded.column(model.vocabulary.start_id, target), target], 1))


def _as_chains(window: Window) -> tuple[Window, tf.Tensor]:
    """A row for each sentence that the windows show, and the rows of their current ones."""
    before, after = window.source_before.shape[1], window.source_after.shape[1]
    reach, offsets = reach_of(window), tf.range(-before, after + 1)
    is_shown = (offsets >= -reach.before[:, None]) & (offsets <= reach.after[:, None])
    cells = tf.cast(tf.where(is_shown), tf.int32)

    def shown(*parts: tf.Tensor) -> tf.Tensor:
        width = tf.reduce_max([tf.shape(part)[2] for part in parts])
        slots = tf.concat([padded.widen(part, width) for part in parts], 1)
        return padded.pack(tf.gather_nd(slots, cells))

    unknown = tf.fill([tf.size(window.place), 1 + after, 0], padded.PAD)
    rows = tf.range(tf.shape(cells)[0])
    sentences = Sentences(
        source=shown(window.source_before, window.source[:, None], window.source_after),
        target=shown(window.target_before, unknown),
        document=cells[:, 0],
        place=rows,
    )
    slots = ContextConfig(source_prev=before, source_next=after)
    return build_windows(sentences, rows, slots, before, after), padded.indices(
        cells[:, 1] == before
    )
