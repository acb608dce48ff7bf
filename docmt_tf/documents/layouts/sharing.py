"""Shares a sentence's translation out over the cues that its source spanned."""

import itertools

import regex

from docmt_tf.documents.words import split_unbreakable, visible, visible_width

_CLAUSE_REACH = 12  # The columns by which a cut moves to meet a comma.
_CLAUSE_END = regex.compile(r"(?r)[,;:，、；،–—]\s*$")


def share_out(translation: str, sources: list[str]) -> list[str]:
    """Cuts `translation` between words, into pieces in proportion to `sources`."""
    words = split_unbreakable(translation)
    if len(words) < len(sources):
        # A word stays on screen for several cues, since none may be empty.
        return [words[i * len(words) // len(sources)].strip() for i in range(len(sources))]
    word_ends = list(itertools.accumulate(map(visible_width, words), initial=0))
    source_ends = list(itertools.accumulate(visible_width(source) + 1 for source in sources))
    cuts = [0]
    for index, source in enumerate(sources[:-1]):
        ideal = source_ends[index] / source_ends[-1] * (word_ends[-1] + 1)
        allowed = range(cuts[-1] + 1, len(words) - (len(sources) - index - 2))
        cuts.append(_best_cut(words, word_ends, allowed, ideal, _ends_clause(source)))
    return ["".join(words[a:b]).strip() for a, b in itertools.pairwise([*cuts, len(words)])]


def _best_cut(
    words: list[str], word_ends: list[int], allowed: range, ideal: float, wants_comma: bool
) -> int:
    """The cut nearest to column `ideal`; where the source broke at a comma, one near it wins."""

    def cost(cut: int) -> float:
        meets_comma = wants_comma and _ends_clause(words[cut - 1])
        return abs(word_ends[cut] - ideal) - _CLAUSE_REACH * meets_comma

    return min(allowed, key=cost)


def _ends_clause(text: str) -> bool:
    return bool(_CLAUSE_END.match(visible(text)))
