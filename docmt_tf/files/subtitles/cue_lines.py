"""Shares a translation out over the cues that its source spanned, and breaks it into lines."""

import bisect
import functools
import itertools

import regex

from docmt_tf.files.subtitles.turns import Turn, is_sound
from docmt_tf.languages.words import TAG, join_text, split_unbreakable, visible, visible_width, wrap

_CLAUSE_REACH = 12  # The columns by which a cut moves to meet a comma.
_CLAUSE_END = regex.compile(r"(?r)[,;:，、；،–—]\s*$")
_BEFORE_UTTERANCE = regex.compile(
    rf"(?:{TAG.pattern})(*SKIP)(*FAIL)|(?<=[.!?…]) (?=[-–—] ?\p{{Lu}}|[(\[])"
)

_MAX_SPARE_LINES = 20  # Keeps the time linear for a cue of thousands of turns.


def share_out(translation: str, sources: list[str]) -> list[str]:
    """Cuts `translation` between words, into pieces in proportion to `sources`.

    If there are too few words, the longest sources get one each, and the others get nothing.
    """
    words = split_unbreakable(translation)
    if len(words) < len(sources):
        longest = sorted(range(len(sources)), key=lambda at: -visible_width(sources[at]))
        word_at = dict(zip(sorted(longest[: len(words)]), words, strict=True))
        return [word_at.get(at, "").strip() for at in range(len(sources))]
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


def break_lines(texts: dict[Turn, str], width: int, max_lines: int) -> list[str]:
    """Each turn starts a line. Lines grow wider than `width` sooner than exceed `max_lines`."""
    allowed = dict.fromkeys(texts, 1)
    widths = {turn: visible_width(text) for turn, text in texts.items() if not turn.keeps_line}
    spare = max_lines - len(texts)
    if len(widths) == 1:
        allowed[next(iter(widths))] += spare
    elif widths:
        for _ in range(min(spare, _MAX_SPARE_LINES)):
            allowed[max(widths, key=lambda turn: widths[turn] / allowed[turn])] += 1
    lines = [
        line for turn, text in texts.items() for line in _wrap_evenly(text, width, allowed[turn])
    ]
    if max(map(visible_width, lines)) > width and _is_one_voice_with_sounds(list(texts)):
        return _wrap_evenly(join_text(texts.values()), width, max_lines)
    return lines


def _is_one_voice_with_sounds(turns: list[Turn]) -> bool:
    """Whether the turns can share lines without hiding who speaks."""
    voices = sum(not is_sound(turn.text) for turn in turns)
    is_dialogue = any(turn.keeps_line for turn in turns) or any(
        turn.is_new_speaker for turn in turns[1:]
    )
    return len(turns) > 1 and voices <= 1 and not is_dialogue


def _cut_between_utterances(text: str, width: int) -> list[str]:
    """Two lines that fit, of which the second starts with another speaker or a sound, if any."""
    for gap in _BEFORE_UTTERANCE.finditer(text):
        halves = [text[: gap.start()], text[gap.end() :]]
        if max(map(visible_width, halves)) <= width:
            return halves
    return []


def _wrap_evenly(text: str, width: int, max_lines: int) -> list[str]:
    """As few lines as `width` allows, up to `max_lines`, of about the same length."""
    if max_lines == 1:
        return [text]
    words = split_unbreakable(text)
    measure = functools.cache(visible_width)
    fewest = wrap(words, width, measure)
    if len(fewest) == 1:
        return fewest
    count = min(len(fewest), max_lines)
    if len(fewest) == 2 and (halves := _cut_between_utterances(text, width)):
        return halves
    narrowest = bisect.bisect_left(
        range(sum(map(measure, words))),
        True,
        key=lambda tried: len(wrap(words, tried, measure)) <= count,
    )
    return wrap(words, narrowest, measure)
