"""A Transformer's encoder or decoder, and the ways in which its self-attention finds its keys."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.data import padded
from docmt_tf.data.batching import map_in_runs
from docmt_tf.layers.attention import Attention, KeysAndValues, OpenPages, mask_to_bias
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.cache import PAGE, Pages, SharedCache, Store
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.neighbours import Kept, Links, positions_before
from docmt_tf.layers.packing import Packing, heads_at
from docmt_tf.layers.positions import RelativePositions, absolute_positions
from docmt_tf.layers.transformer_block import Normalization, TransformerBlock

# The biases for other sentences are stored at a tenth, or an adapter's rate would hardly move them.
_DISTANCE_SCALE = 10.0
_FIRST_DISTANCE_BIAS = -2.0  # A pretrained model is then hardly disturbed.
_SENTENCES_OF_A_LENGTH = 8

# From a block's number, its attention and its projected rows, to the rows that it has attended to.
Attend = Callable[[int, Attention, tf.Tensor], tf.Tensor]


@dataclasses.dataclass(frozen=True)
class Sight:
    """A self-attention for all blocks. It notes the keys and values of each as it runs."""

    attend: Attend
    layers: list[KeysAndValues]


class Stack(SizedLayer):
    def __init__(
        self,
        config: NetworkConfig,
        adapter_rank: int,
        *,
        decoder: bool,
        has_window: bool = False,
        carried: tuple[int, int] = (0, 0),  # In how many top blocks, how many sentences a side.
    ) -> None:
        super().__init__()
        self._scale, self._is_causal = (
            config.width**0.5 if config.scale_embeddings else 1.0,
            decoder,
        )
        depth = config.decoder_layers if decoder else config.encoder_layers
        self.blocks = [
            TransformerBlock(config, adapter_rank, decoder=decoder) for _ in range(depth)
        ]
        self.norm = Normalization(config) if config.norm_first else None
        self.embedding_norm = Normalization(config) if config.embedding_norm else None
        self.relative = self.absolute = self.distances = None
        if config.positions == "relative":
            # T5's decoder stops or loops once a distance falls in its last bucket, at about 114
            # tokens. A window is often that long, and training data hardly ever.
            self.relative = RelativePositions(
                config, bidirectional=not decoder, skips_last_bucket=decoder and has_window
            )
        else:
            self.absolute = absolute_positions(config, frozen=adapter_rank > 0)
        layers, sentences = carried
        self.first_carrying = depth - layers if sentences else depth
        if sentences:  # Each head's bias for the tokens of a sentence so far away.
            start = keras.initializers.Constant(_FIRST_DISTANCE_BIAS / _DISTANCE_SCALE)
            self.distances = self.add_weight((layers, 2 * sentences + 1, config.heads), start)

    def place(self, embedded: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        scaled = embedded * self._scale
        return scaled if self.absolute is None else scaled + self.absolute(positions)

    def run(
        self,
        inputs: tf.Tensor,  # [B, T, width]
        packing: Packing,
        dropout: Dropout,
        sight: Sight,
        attend_source: Attend | None = None,
    ) -> tf.Tensor:
        states = packing.pack(inputs)
        if self.embedding_norm is not None:
            states = self.embedding_norm(states)
        states = dropout(states)
        for index, block in enumerate(self.blocks):
            own, source = (x and functools.partial(x, index) for x in (sight.attend, attend_source))
            states = block(states, attend=own, attend_source=source, dropout=dropout)
        if self.norm is not None:
            states = self.norm(states)
        return packing.unpack(states)

    def within_rows(
        self,
        packing: Packing,
        visible: tf.Tensor,  # [B, T or 1, T], who sees whom
        steps: tf.Tensor,  # [T] or [B, T]; the latter with `kept`
        dropout: Dropout,
        kept: Kept | None = None,
    ) -> Sight:
        bias, layers = self._bias(visible, steps, steps), []
        if kept:
            count = tf.shape(kept.distance)[1]
            is_kept = tf.tile((kept.distance != 0)[:, None], [1, tf.shape(visible)[1], 1])
            earlier = positions_before(count) + 0 * kept.distance
            wide = self._bias(
                tf.concat([visible, is_kept], 2), steps, tf.concat([steps, earlier], 1)
            )
            distance = tf.concat([tf.zeros_like(steps), kept.distance], 1)

        def attend(index: int, attention: Attention, projected: tf.Tensor) -> tf.Tensor:
            queries, *seen = packing.split_heads(projected, 3, attention.heads)
            layers.append((seen[0], seen[1]))
            own_bias = bias
            if kept and index >= self.first_carrying:
                others = kept.layers[index - self.first_carrying]
                seen = [tf.concat(parts, 2) for parts in zip(seen, others, strict=True)]
                own_bias = wide + self._distance_bias(index, distance)
            return joined(packing, attention, attention.over(queries, seen, own_bias, dropout))

        return Sight(attend, layers)

    def across_rows(
        self,
        packing: Packing,
        links: Links,
        dropout: Dropout,
        below: Sight,
        by_length: bool = False,
    ) -> Sight:
        """The blocks that carry nothing do as `below` does.

        Sentences that see each other cannot be batched by length, but with `by_length` each
        attention takes them so. That is faster, where no gradient and no keys are wanted.
        """
        layers: list[KeysAndValues] = []

        def some(
            index: int, attention: Attention, projected: tf.Tensor, at: tf.Tensor, seen: Links
        ) -> tuple[tf.Tensor, Any]:
            steps, visible = tf.range(tf.shape(at)[1]), seen.visible[:, None]
            if self._is_causal:
                visible &= seen.positions <= steps[:, None]
            bias = self._bias(
                visible, steps, seen.positions, self._distance_bias(index, seen.distance)
            )
            (queries,) = heads_at(projected, at, range(1), 3, attention.heads)
            keys, values = heads_at(projected, seen.rows, range(1, 3), 3, attention.heads)
            return attention.over(queries, (keys, values), bias, dropout), (keys, values)

        def attend(index: int, attention: Attention, projected: tf.Tensor) -> tf.Tensor:
            if index < self.first_carrying:
                return below.attend(index, attention, projected)
            run = functools.partial(some, index, attention, projected)
            if by_length:
                return _by_length(run, attention, packing, links)
            attended, seen = run(packing.rows, links)
            layers.append(seen)
            return joined(packing, attention, attended)

        return Sight(attend, layers)

    def in_pages(
        self,
        packing: Packing,
        cache: SharedCache,
        store: Store,
        position: tf.Tensor,  # [B]
        kept: Pages | None,  # Labelled by distance.
    ) -> Sight:
        """For one new token of each hypothesis, which is stored in the cache."""
        owner, place = cache.pages.layout()
        steps, layers = position[:, None], []
        bias = self._bias(cache.visible(owner, place), tf.gather(steps, owner), cache.pages.labels)
        if kept:
            holder, place = kept.layout()
            earlier = positions_before(PAGE) - PAGE * place[:, None]
            kept_bias = self._bias((kept.labels != 0)[:, None], tf.gather(steps, holder), earlier)

        def attend(index: int, attention: Attention, projected: tf.Tensor) -> tf.Tensor:
            (queries,) = heads_at(projected, packing.rows, range(1), 3, attention.heads)
            parts = tf.reshape(projected, [-1, 3, attention.heads, attention.head_width])
            new = tf.unstack(parts, axis=1)[1:]
            keys, values = map(store, cache.pages.layers[index], new)
            layers.append((keys, values))
            pages = [OpenPages(owner, keys, values, bias, is_transposed=False)]
            if kept and index >= self.first_carrying:
                own_bias = kept_bias + self._distance_bias(index, kept.labels)
                keys, values = kept.layers[index - self.first_carrying]
                pages.append(OpenPages(holder, keys, values, own_bias, is_transposed=True))
            return joined(packing, attention, attention.over_pages(queries, pages))

        return Sight(attend, layers)

    def _bias(
        self, visible: tf.Tensor, query_steps: tf.Tensor, key_steps: tf.Tensor, more: Any = None
    ) -> tf.Tensor:
        """From who sees whom [B, T or 1, S] to the bias of self-attention."""
        bias = mask_to_bias(visible, self.compute_dtype)[:, None]
        bias = bias if more is None else bias + more
        return bias if self.relative is None else bias + self.relative(query_steps, key_steps)

    def _distance_bias(self, index: int, distance: tf.Tensor) -> tf.Tensor:
        """[B, S] to [B, heads, 1, S]. A sentence's own tokens get none."""
        assert self.distances is not None
        tables = tf.cast(self.distances.value, self.compute_dtype)
        count = tables.shape[1]
        scales = [[_DISTANCE_SCALE * (at != count // 2)] for at in range(count)]
        table = tables[index - self.first_carrying] * scales
        return tf.transpose(tf.gather(table, distance + count // 2), [0, 2, 1])[:, :, None]


def joined(packing: Packing, attention: Attention, attended: tf.Tensor) -> tf.Tensor:
    return packing.join_heads(attended, attention.heads, attention.head_width)


def _by_length(run: Callable, attention: Attention, packing: Packing, links: Links) -> tf.Tensor:
    lengths = tf.math.count_nonzero(packing.present, 1, dtype=tf.int32)

    def batch(sentences: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        own = Packing(tf.sequence_mask(tf.gather(lengths, sentences)))
        at = tf.gather(packing.rows, sentences)[:, : padded.longest(tf.gather(lengths, sentences))]
        attended, _ = run(at, links.of_some(sentences))
        return joined(own, attention, attended), tf.boolean_mask(at, own.present)

    nothing = tf.zeros([0, attention.inner_width], attention.compute_dtype), lengths[:0]
    attended, rows = map_in_runs(
        batch, tf.argsort(lengths), lambda start: start + _SENTENCES_OF_A_LENGTH, nothing
    )
    return tf.gather(attended, tf.math.invert_permutation(rows))
