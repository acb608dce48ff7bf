"""The sentences that may be scored, in the order of drawing, and a search for words in them."""

from collections.abc import Iterator

import numpy as np

from docmt_tf.config import ContextConfig
from docmt_tf.data.training_set import TrainingSet
from docmt_tf.models.joined import MOST_SOURCE_TOKENS
from docmt_tf.training.focus.words import WordCutter

_MOST_SENTENCES = 300_000
# Windows up to this length come first: they cost less, and lean more on their neighbours.
_SHORT_WINDOW = 64
_READ_AT_ONCE = 2000


class Pool:
    def __init__(self, sentences: TrainingSet, reach: ContextConfig, cut: WordCutter) -> None:
        self.rows = _in_drawing_order(sentences, reach)[:_MOST_SENTENCES]
        self._texts: dict[int, list[str]] = {}
        for start in range(0, len(self.rows), _READ_AT_ONCE):
            rows = np.sort(self.rows[start : start + _READ_AT_ONCE])
            for row, *sides in zip(rows.tolist(), *sentences.read(rows)[:2], strict=True):
                self._texts[row] = [f" {' '.join(w.text for w in cut(ids))} " for ids in sides]

    def rows_with(self, source_word: str, target_word: str) -> Iterator[int]:
        for row in self.rows.tolist():
            source, target = self._texts[row]
            if f" {target_word} " in target and f" {source_word} " in source:
                yield row


def _in_drawing_order(sentences: TrainingSet, reach: ContextConfig) -> np.ndarray:
    """The rows that have context, shuffled so that each corpus keeps its share of any start."""
    generator, corpora = np.random.default_rng(0), sentences.usable_rows_by_corpus()
    rows = np.concatenate(corpora)
    turns = np.concatenate(
        [
            generator.permutation(len(own)) / share
            for own, share in zip(corpora, sentences.corpus_shares(), strict=True)
        ]
    )
    alone, _ = sentences.window_lengths(rows, 0, 0, reach)
    length, _ = sentences.window_lengths(rows, reach.sentences_before, reach.source_next, reach)
    order = np.lexsort((turns, length > _SHORT_WINDOW))
    return rows[order[((length > alone) & (length <= MOST_SOURCE_TOKENS))[order]]]
