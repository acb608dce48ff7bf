"""sacrebleu's TER, in time that is linear in a line's length."""

import itertools
import logging
from collections.abc import Sequence
from typing import Any

import regex
from sacrebleu.metrics import TER

from docmt_tf.evaluation import tokenizers
from docmt_tf.evaluation.bootstrap import sentence_statistics
from docmt_tf.evaluation.segments import ReferenceLines

MAX_EXACT_WORDS = 300  # The search for edits takes about ten seconds there.
_STRETCH_WORDS = 40
_WORDS_COMPARED = 6  # On either side of a cut.

_log = logging.getLogger(__name__)


class Ter(TER):
    """Each sentence's slow search for edits is done once, for all systems that agree on it."""

    def __init__(self, target_language: str | None) -> None:
        asian = tokenizers.needs_asian_ter(target_language)
        super().__init__(normalized=asian, asian_support=asian)
        self._splits_characters = tokenizers.needs_character_ter(target_language)
        if self._splits_characters:
            self.tokenizer_signature = "char"
        self._statistics: dict[tuple[str, ...], list[float]] = {}
        self._has_warned = False

    def sentence_edits(self, hypotheses: Sequence[str], references: ReferenceLines) -> list[int]:
        """The edits that turn each sentence into its closest reference."""
        return sentence_statistics(self, hypotheses, references)[:, 0].astype(int).tolist()

    def _preprocess_segment(self, sent: str) -> str:
        words = super()._preprocess_segment(sent)
        return " ".join(regex.findall(r"(?!\s)\X", words)) if self._splits_characters else words

    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, Any]
    ) -> list[float]:
        key = (hypothesis, *map(" ".join, ref_kwargs["ref_words"]))
        if key not in self._statistics:
            self._statistics[key] = self._search(hypothesis.split(), ref_kwargs["ref_words"])
        return self._statistics[key]

    def _search(self, words: list[str], references: list[list[str]]) -> list[float]:
        """The fewest edits, and the references' mean length."""
        exact = super()._compute_segment_statistics
        if max(map(len, [words, *references])) <= MAX_EXACT_WORDS:
            return exact(" ".join(words), {"ref_words": references})
        if not self._has_warned:
            self._has_warned = True
            _log.warning("TER takes lines of over %d words in stretches.", MAX_EXACT_WORDS)
        edits = min(
            sum(exact(" ".join(a), {"ref_words": [b]})[0] for a, b in _stretches(words, reference))
            for reference in references
        )
        return [edits, sum(map(len, references)) / len(references)]


def _stretches(one: list[str], other: list[str]) -> list[tuple[list[str], list[str]]]:
    """Cuts the longer text evenly, and the shorter where the words around a cut agree most."""
    if len(one) < len(other):
        return [pair[::-1] for pair in _stretches(other, one)]
    cuts = [(0, 0)]
    for cut in range(_STRETCH_WORDS, len(one), _STRETCH_WORDS):
        done = cuts[-1][1]
        expected = done + (len(other) - done) * _STRETCH_WORDS // (len(one) - cuts[-1][0])
        near = range(
            max(done, expected - _STRETCH_WORDS), min(len(other), expected + _STRETCH_WORDS) + 1
        )
        ranks = {at: (_agreement(one, cut, other, at), -abs(at - expected)) for at in near}
        cuts.append((cut, max(ranks, key=ranks.__getitem__)))
    cuts.append((len(one), len(other)))
    return [(one[a:c], other[b:d]) for (a, b), (c, d) in itertools.pairwise(cuts)]


def _agreement(one: list[str], cut: int, other: list[str], other_cut: int) -> int:
    def sides(words: list[str], at: int) -> tuple[set[str], set[str]]:
        return set(words[max(at - _WORDS_COMPARED, 0) : at]), set(words[at : at + _WORDS_COMPARED])

    return sum(len(a & b) for a, b in zip(sides(one, cut), sides(other, other_cut), strict=True))
