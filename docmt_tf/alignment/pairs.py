"""From beads to the pairs that are worth training on, in unbroken runs."""

import regex

from docmt_tf.alignment.beads import Bead, Text
from docmt_tf.corpora.corpus_file import Pair, one_line
from docmt_tf.languages.words import TAG, has_words, join_text, visible

_LEAST_PROBABILITY = 0.8
_COPIED_SHARE = 0.8
_LONGEST_NAME = 4  # In words. A line of a name or two is rightly the same in both languages.
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def sure_runs(beads: list[Bead], source: Text, target: Text) -> list[list[Bead]]:
    """The beads to keep. A run ends wherever either text has a gap or starts a document."""
    runs: list[list[Bead]] = []
    for bead in beads:
        if _is_sound(bead, source, target):
            if not (runs and _follows(runs[-1][-1], bead, source, target)):
                runs.append([])
            runs[-1].append(bead)
    return [run for run in runs if not all(is_copy(pair_of(x, source, target)) for x in run)]


def pair_of(bead: Bead, source: Text, target: Text) -> Pair:
    """Inline tags stay only if both sides have the same."""
    left = join_text(source.sentences[index] for index in bead.source)
    right = join_text(target.sentences[index] for index in bead.target)
    if sorted(TAG.findall(left)) != sorted(TAG.findall(right)):
        left, right = (" ".join(visible(side).split()) for side in (left, right))
    return Pair(one_line(left), one_line(right))


def is_copy(pair: Pair) -> bool:
    """Whether it was left untranslated, give or take a word."""
    fewer, more = sorted((set(_WORD.findall(side.casefold())) for side in pair), key=len)
    return len(fewer & more) >= _COPIED_SHARE * len(fewer)


def _is_sound(bead: Bead, source: Text, target: Text) -> bool:
    pair = pair_of(bead, source, target)
    is_untranslated = is_copy(pair) and len(_WORD.findall(pair.source)) > _LONGEST_NAME
    return (
        bead.probability >= _LEAST_PROBABILITY
        and all(map(has_words, pair))
        and not is_untranslated
        and source.document_starts.isdisjoint(bead.source[1:])
        and target.document_starts.isdisjoint(bead.target[1:])
    )


def _follows(earlier: Bead, later: Bead, source: Text, target: Text) -> bool:
    return (
        (earlier.source.stop, earlier.target.stop) == (later.source.start, later.target.start)
        and later.source.start not in source.document_starts
        and later.target.start not in target.document_starts
    )
