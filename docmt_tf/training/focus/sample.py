"""Scores a random sample, and then the sentences most likely to hold what that sample showed."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from docmt_tf.config import ContextConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.models.joined import MOST_SOURCE_TOKENS
from docmt_tf.progress import progress_bar
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.focus.evidence import Choice, Evidence, Use
from docmt_tf.training.focus.gains import Gains, WordCutter
from docmt_tf.training.teacher import Teacher

_MOST_SENTENCES = 300_000
# Windows up to this length come first: they cost less, and lean more on their neighbours.
_SHORT_WINDOW = 64
_READ_AT_ONCE = 2000

_ROUND = 500  # Sentences.
_CHOICES_A_ROUND = 10
# In standard errors: to be looked into, and to be trained on.
_PROMISING, _CERTAIN = 2.0, 4.0
_LEAST_GAIN = 0.12  # Articles gain less, though so often that it is certain.
_USES_ENOUGH = 400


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


class FocusSearch:
    def __init__(
        self, teacher: Teacher, sentences: TrainingSet, vocabulary: Vocabulary, cache_dir: Path
    ) -> None:
        self._sentences, self._cut = sentences, WordCutter(vocabulary)
        self._pool = Pool(sentences, teacher.reach, self._cut)
        self._gains = Gains(teacher, sentences, cache_dir)
        self.evidence = Evidence()

    def run(self, most: int) -> list[Choice]:
        """Scores at `most` so many sentences, half of them at random."""
        most = min(most, len(self._pool.rows))
        sampled = most if most == len(self._pool.rows) else -(-most // 2)
        with progress_bar(most, "Finding what needs context", "sentence") as bar:
            for start in range(0, sampled, _ROUND):
                bar.update(self._score(self._pool.rows[start:sampled][:_ROUND], is_random=True))
            while rows := self._promising_rows()[: most - len(self.evidence.sources)]:
                bar.update(self._score(rows, is_random=False))
        return [choice for choice in self.evidence.choices(_CERTAIN) if choice.gain >= _LEAST_GAIN]

    def _promising_rows(self) -> list[int]:
        offers = filter(None, map(self._more_rows, self.evidence.choices(_PROMISING)))
        return [*dict.fromkeys(itertools.chain(*itertools.islice(offers, _CHOICES_A_ROUND)))]

    def _more_rows(self, choice: Choice) -> list[int]:
        if len(self.evidence.unsure_uses(choice.source, choice.target)) >= _USES_ENOUGH:
            return []
        rows = self._pool.rows_with(choice.source, choice.target)
        new = (row for row in rows if row not in self.evidence.sources)
        return [*itertools.islice(new, _ROUND // _CHOICES_A_ROUND)]

    def _score(self, chosen: Iterable[int], is_random: bool) -> int:
        rows = np.array(sorted(chosen))
        scores, (sources, targets, *_) = self._gains(rows), self._sentences.read(rows)
        before = self._sentences.read(np.maximum(rows - 1, 0)).target
        for at, row in enumerate(rows.tolist()):
            written = {word.text for word in self._cut(before[at])}
            alone, gain = scores.alone[at], scores.gain[at]
            uses = [
                Use(row, text, tokens, alone[tokens].sum(), gain[tokens].sum(), text in written)
                for text, tokens in self._cut(targets[at])
            ]
            self.evidence.add(row, [word.text for word in self._cut(sources[at])], uses, is_random)
        return len(rows)
