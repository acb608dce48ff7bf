"""The keys and values that a search attends to.

A step's time goes into reading them, so none is padded to the batch's longest sentence. Each
sentence has as many pages as it needs, and the pages of a batch follow each other on one axis.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import take
from docmt_tf.layers.attention import KeysAndValues
from docmt_tf.layers.packing import Packing

PAGE = 32  # Entries. Products of smaller matrices are slower by more than they save.
_SPARE_ENTRIES = 8  # Every entry costs attention, but making room copies the whole cache.

# Puts new keys or values [N, heads, head width] among cached ones.
Store = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


class Pages(NamedTuple):
    """P pages of B sentences."""

    counts: tf.Tensor  # [B]
    labels: tf.Tensor  # [P, page], a number for each entry; 0 for an empty one
    layers: list[KeysAndValues]  # Each [P, heads, page, head width].

    @classmethod
    def of(
        cls, layers: list[KeysAndValues], wanted: tf.Tensor, labels: tf.Tensor, spare: int = 0
    ) -> "Pages":
        """The `wanted` [B, S] entries of a padded batch, in their order."""
        counts, cells, is_entry = paged_cells(wanted, spare)
        _, heads, length, width = tf.unstack(tf.shape(layers[0][0]), 4)
        row = cells // tf.maximum(length, 1)
        vectors = (cells + row * (heads - 1) * length)[:, None] + tf.range(heads)[:, None] * length
        layers = tf.nest.map_structure(
            lambda part: tf.gather(tf.reshape(part, [-1, width]), vectors), layers
        )
        return cls(
            counts, tf.where(is_entry, tf.gather(tf.reshape(labels, [-1]), cells), 0), layers
        )

    def transposed(self) -> "Pages":
        """Keys that are never written again are read twice as fast this way."""
        return self._replace(layers=[(tf.transpose(k, [0, 1, 3, 2]), v) for k, v in self.layers])

    def layout(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Each page's sentence [P], and its place among that one's pages."""
        return _layout(self.counts)

    def select(self, rows: tf.Tensor, counts: tf.Tensor | None = None) -> "Pages":
        """The sentences at `rows`. With more `counts` than it has, one's last page is repeated."""
        own, first = take((self.counts, tf.cumsum(self.counts, exclusive=True)), rows)
        counts = own if counts is None else tf.maximum(counts, own)
        owner, place = _layout(counts)
        pages = tf.gather(first, owner) + tf.minimum(place, tf.gather(own, owner) - 1)
        return Pages(counts, *take((self.labels, self.layers), pages))


class SharedCache(NamedTuple):
    """The keys and values that a sentence's hypotheses have written, labelled by position.

    A hypothesis is a mask over the entries of its ancestors. So reordering a beam copies no
    cache, a forced prefix is stored once, and a step overwrites the entries that no mask holds.
    """

    pages: Pages
    ancestors: tf.Tensor  # [B, K, entries], as wide as the most pages that a sentence has

    @classmethod
    def of(
        cls, layers: list[KeysAndValues], present: tf.Tensor, positions: tf.Tensor
    ) -> "SharedCache":
        """Of one hypothesis a sentence, which has read the tokens that are `present` [B, T]."""
        pages = Pages.of(layers, present, positions, 2 * _SPARE_ENTRIES)
        sizes = tf.math.count_nonzero(present, 1, dtype=tf.int32)
        return cls(pages, tf.sequence_mask(sizes, PAGE * padded.longest(pages.counts))[:, None])

    def keep(self, rows: tf.Tensor) -> "SharedCache":
        """The sentences at `rows`, with room for some steps."""
        ancestors = tf.gather(self.ancestors, rows)
        pages = self.pages.select(rows, _pages_for(_needed(ancestors) + _SPARE_ENTRIES))
        width = PAGE * padded.longest(pages.counts)
        missing = tf.maximum(width - tf.shape(ancestors)[2], 0)
        return SharedCache(pages, tf.pad(ancestors, [[0, 0], [0, 0], [0, missing]])[:, :, :width])

    def claim(self, position: tf.Tensor, packing: Packing) -> tuple["SharedCache", Store]:
        """Gives each hypothesis a free entry for its token at `position` [B].

        Also returns how a layer writes to those of the live ones, whose `packing` this is.
        """
        batch, beams, _ = tf.unstack(tf.shape(self.ancestors), 3)
        pages, ancestors = tf.cond(
            tf.reduce_any(_needed(self.ancestors) > PAGE * self.pages.counts),
            lambda: self.keep(tf.range(batch)),
            lambda: self,
        )
        _, free = tf.math.top_k(tf.cast(~tf.reduce_any(ancestors, 1), tf.float32), beams)
        ancestors |= free[:, :, None] == tf.range(tf.shape(ancestors)[2])
        page, entry = tf.cumsum(pages.counts, exclusive=True)[:, None] + free // PAGE, free % PAGE
        positions = tf.broadcast_to(position[:, None], [batch, beams])
        labels = tf.tensor_scatter_nd_update(pages.labels, tf.stack([page, entry], 2), positions)
        shape = tf.shape(pages.layers[0][0])
        first = packing.pack((page * shape[1] * PAGE + entry)[:, :, None])
        indices, flat = (first + tf.range(shape[1]) * PAGE)[:, :, None], tf.stack([-1, shape[3]])

        def store(cached: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
            # On a CPU, `tensor_scatter_nd_update` copies its whole input; this op reuses it.
            vectors = tf.reshape(cached, flat)
            change = new - tf.gather(vectors, indices[:, :, 0])
            written = tf.raw_ops.ScatterNdNonAliasingAdd(
                input=vectors, indices=indices, updates=change
            )
            return tf.reshape(written, shape)

        return SharedCache(pages._replace(labels=labels), ancestors), store

    def visible(self, owner: tf.Tensor, place: tf.Tensor) -> tf.Tensor:
        """The masks by page [P, K, page], given the pages' layout."""
        _, beams, entries = tf.unstack(tf.shape(self.ancestors), 3)
        masks = (owner[:, None] * beams + tf.range(beams)) * (entries // PAGE) + place[:, None]
        return tf.gather(tf.reshape(self.ancestors, [-1, PAGE]), masks)


def paged_cells(wanted: tf.Tensor, spare: int = 0) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Pages for what is `wanted` [B, S]: their counts, places in [B * S], and which are used."""
    sizes = tf.math.count_nonzero(wanted, 1, dtype=tf.int32)
    counts = _pages_for(sizes + spare)
    owner, place = _layout(counts)
    number = place[:, None] * PAGE + tf.range(PAGE)
    is_entry = number < tf.gather(sizes, owner)[:, None]
    cells = tf.pad(padded.indices(tf.reshape(wanted, [-1])), [[0, 1]])
    first = tf.gather(tf.cumsum(sizes, exclusive=True), owner)[:, None]
    return counts, tf.gather(cells, tf.where(is_entry, first + number, 0)), is_entry


def _needed(ancestors: tf.Tensor) -> tf.Tensor:
    """The entries [B] that the next step takes."""
    used = tf.reduce_sum(tf.cast(tf.reduce_any(ancestors, 1), tf.int32), 1)
    return used + tf.shape(ancestors)[1]


def _pages_for(entries: tf.Tensor) -> tf.Tensor:
    return (entries + (PAGE - 1)) // PAGE


def _layout(counts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    cells = tf.cast(tf.where(tf.range(padded.longest(counts)) < counts[:, None]), tf.int32)
    owner, place = tf.unstack(cells, 2, 1)
    return owner, place
