"""Breaks the text of a cue into no more lines than it may have."""

import bisect
import functools

from docmt_tf.documents.layouts.turns import Turn, is_sound
from docmt_tf.documents.words import join_text, split_unbreakable, visible_width, wrap

_MAX_SPARE_LINES = 20  # Keeps the time linear for a cue of thousands of turns.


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
    narrowest = bisect.bisect_left(
        range(sum(map(measure, words))),
        True,
        key=lambda tried: len(wrap(words, tried, measure)) <= count,
    )
    return wrap(words, narrowest, measure)
