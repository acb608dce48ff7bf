"""Aligns two texts in passes, each of which learns from the beads of the one before."""

import collections
import itertools
from collections.abc import Sequence

import numpy as np

from docmt_tf.alignment.band import Band, find_anchors
from docmt_tf.alignment.beads import USUAL_SHAPES, Bead, Evidence, Text, log_odds_of
from docmt_tf.alignment.lattice import Priors, likely_beads
from docmt_tf.alignment.pairs import is_copy, pair_of
from docmt_tf.alignment.word_evidence import Wording, Words
from docmt_tf.alignment.wordless_evidence import Clock, Lengths

_PASSES = 3
_LEAST_BEADS_FOR_A_CLOCK = 5
_USUAL_LONE = 3.5  # Of 100 steps, on each side.
_LONGEST_SHORT_GAP = 3
_STRETCH = 12  # Beads on each side.
_LEAST_MEAN_ODDS = -0.2


def align(source: Text, target: Text, translation: Sequence[str] = ()) -> list[Bead]:
    """The beads that are likelier than not. `translation` is a model's, of each source sentence."""
    wordings = _wordings(source, target, translation)
    beads: list[Bead] = []
    for _ in range(_PASSES):
        # An untranslated licence would teach that every word stays as it is.
        known = [bead for bead in beads if not is_copy(pair_of(bead, source, target))]
        words = [Words(wording, known) for wording in wordings]
        matches = itertools.chain(
            ((bead.source.start, bead.target.start) for bead in beads),
            *(evidence.rare_matches() for evidence in words),
        )
        band = Band.around(find_anchors(matches), len(source.sentences), len(target.sentences))
        lengths = Lengths(source.lengths, target.lengths, known)
        beads = likely_beads(
            band, [lengths, *words, *_timing(source, target, known)], _priors(known)
        )
    return _where_lengths_agree(beads, lengths) if source.times and target.times else beads


def support(beads: list[Bead], source: Text, target: Text, translation: Sequence[str]) -> float:
    """The beads' log-odds against chance, by nothing that was learnt from these beads."""
    words = [Words(wording, []) for wording in _wordings(source, target, translation)]
    evidence = [Lengths(source.lengths, target.lengths, []), *words, *_timing(source, target, [])]
    return sum(itertools.starmap(log_odds_of, itertools.product(beads, evidence)))


def _wordings(source: Text, target: Text, translation: Sequence[str]) -> list[Wording]:
    return [Wording(side, target.sentences) for side in (source.sentences, translation) if side]


def _where_lengths_agree(beads: list[Bead], lengths: Lengths) -> list[Bead]:
    """Times can agree where texts do not: subtitles are often typed into another file's cues."""
    odds = [log_odds_of(bead, lengths) for bead in beads]
    return [
        bead
        for index, bead in enumerate(beads)
        if np.mean(odds[max(index - _STRETCH, 0) : index + _STRETCH + 1]) > _LEAST_MEAN_ODDS
    ]


def _timing(source: Text, target: Text, known: list[Bead]) -> list[Evidence]:
    """Until the clocks can be compared, durations stand in, which no offset changes."""
    if not (source.times and target.times):
        return []
    if len(known) >= _LEAST_BEADS_FOR_A_CLOCK:
        return [Clock(source.times, target.times, known)]
    durations = ([end - start for start, end in text.times] for text in (source, target))
    return [Lengths(next(durations), next(durations), known)]


def _priors(known: list[Bead]) -> Priors:
    shapes = collections.Counter(bead.shape for bead in known)
    lone = np.full(2, _USUAL_LONE)
    for earlier, later in itertools.pairwise(known):
        gap = later.source.start - earlier.source.stop, later.target.start - earlier.target.stop
        if max(gap) <= _LONGEST_SHORT_GAP:
            lone += np.subtract(gap, min(gap))  # The rest is more likely a doubtful bead.
    counts = np.array([*(usual + shapes[shape] for shape, usual in USUAL_SHAPES.items()), *lone])
    steps = np.log(counts / counts.sum())
    return Priors(steps[:-2], steps[-2], steps[-1])
