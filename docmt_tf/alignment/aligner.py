"""Aligns two texts in passes, each of which learns from the beads of the one before."""

import collections
import itertools
from collections.abc import Sequence

import numpy as np

from docmt_tf.alignment.anchors import find_anchors
from docmt_tf.alignment.band import Band
from docmt_tf.alignment.beads import SHAPES, Bead, Evidence
from docmt_tf.alignment.clock import Clock
from docmt_tf.alignment.lattice import Priors, likely_beads
from docmt_tf.alignment.lengths import Lengths
from docmt_tf.alignment.pairs import is_copy, pair_of
from docmt_tf.alignment.text import Text
from docmt_tf.alignment.words import Wording, Words

_PASSES = 3
_LEAST_BEADS_FOR_A_CLOCK = 5
# The steps of a usual text: each of SHAPES, a lone source sentence, and a lone target sentence.
_USUAL_COUNTS = np.array([78, 6, 6, 1, 1, 1, 3.5, 3.5])
_LONGEST_SHORT_GAP = 3


def align(source: Text, target: Text, translation: Sequence[str] = ()) -> list[Bead]:
    """The beads that are likelier than not. `translation` is a model's, of each source sentence."""
    wordings = [Wording(side, target.sentences) for side in (source.sentences, translation) if side]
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
        lengths = Lengths(list(map(len, source.sentences)), list(map(len, target.sentences)), known)
        beads = likely_beads(
            band, [lengths, *words, *_timing(source, target, known)], _priors(known)
        )
    return beads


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
    lone = np.zeros(2)
    for earlier, later in itertools.pairwise(known):
        gap = later.source.start - earlier.source.stop, later.target.start - earlier.target.stop
        if max(gap) <= _LONGEST_SHORT_GAP:
            lone += np.subtract(gap, min(gap))  # The rest is more likely a doubtful bead.
    counts = _USUAL_COUNTS + np.array([*(shapes[shape] for shape in SHAPES), *lone])
    steps = np.log(counts / counts.sum())
    return Priors(steps[:-2], steps[-2], steps[-1])
