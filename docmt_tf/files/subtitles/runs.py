"""Finds the turns that a sentence may run through."""

import regex

from docmt_tf.files.subtitles.clause_edges import SentenceOpeners
from docmt_tf.files.subtitles.cue import tagged_position
from docmt_tf.files.subtitles.turns import Turn, is_aside, is_in_capitals, is_sound, pause_ms
from docmt_tf.languages.words import ends_sentence, first_letter, has_words, visible

_PAUSE_MS = 1000
_PAUSE_MID_SENTENCE_MS = 4000
_LETTER_AND_STOP = regex.compile(r"(?r)\s\p{L}\.$")
_BREAKS_OFF = regex.compile(r"(?r)(?:[\s-]-|[–—])\p{Quotation_Mark}?\s*$")
_ONE_CLOSED_WORD = regex.compile(r"\S+[.,!?…]")
_DOTS = ("...", "…")

_Place = tuple[str, str, bool]  # A track, an alignment, and whether the text is in capitals.


def group_runs(turns: list[Turn], language: str | None) -> list[list[Turn]]:
    """Groups the turns with words into stretches of unbroken speech at one place on screen."""
    turns = [turn for turn in turns if has_words(turn.text)]
    openers = SentenceOpeners((turn.text for turn in turns), language)
    capitals = [is_in_capitals(turn.text) for turn in turns if not is_sound(turn.text)]
    capitals_are_signs = 3 * sum(capitals) <= 2 * len(capitals)
    runs: list[list[Turn]] = []
    latest: dict[_Place, list[Turn]] = {}
    place_in_track: dict[str, _Place] = {}
    previous_place: _Place = ("", "", False)
    for turn in turns:
        in_capitals = _goes_with_capitals(turn, previous_place[2] or not capitals_are_signs)
        place = (turn.cue.track, turn.cue.alignment, in_capitals)
        left_place = place_in_track.get(turn.cue.track, place)
        if left_place in latest and _is_lifted_speech(latest[left_place][-1], turn):
            latest[place] = latest.pop(left_place)
        elif not in_capitals and previous_place != place and previous_place in latest:
            is_resumed = place in latest and not ends_sentence(latest[place][-1].text)
            if not is_resumed and _takes_over(latest[previous_place][-1], turn):
                del latest[previous_place]  # What comes next there lacks the words in between.
        run = latest.get(place)
        is_sign = turn.cue.is_sign or (in_capitals and capitals_are_signs)
        if run is None or not _runs_on(run[-1], turn, is_sign, openers):
            run = latest[place] = []
            runs.append(run)
        run.append(turn)
        previous_place = place_in_track[turn.cue.track] = place
    return runs


def _goes_with_capitals(turn: Turn, follows_capitals: bool) -> bool:
    """A lone word such as `FBI.` goes with the text before it, in whatever case that is."""
    text = visible(turn.text).strip()
    if not any(map(str.isalpha, text)):
        return follows_capitals
    if _ONE_CLOSED_WORD.fullmatch(text):
        return follows_capitals and text.isupper()
    return is_in_capitals(text)


def _is_lifted_speech(earlier: Turn, later: Turn) -> bool:
    """Whether dots or a speaker's name show that a sentence only moved to another edge."""
    if earlier.cue.alignment == later.cue.alignment:
        return False
    is_linked = visible(earlier.text).endswith(_DOTS) and visible(later.text).startswith(_DOTS)
    is_same_speaker = bool(later.cue.speaker) and later.cue.speaker == earlier.cue.speaker
    is_speech = not (earlier.cue.is_sign or later.cue.is_sign)
    return is_speech and (is_linked or is_same_speaker) and _takes_over(earlier, later)


def _takes_over(earlier: Turn, later: Turn) -> bool:
    """Whether `later` reads as more of the same speech, not as something shown beside it."""
    is_next = pause_ms(earlier, later) >= 0 and not later.cue.is_sign and not is_sound(later.text)
    return is_next and first_letter(later.text).islower()


def _runs_on(earlier: Turn, later: Turn, is_sign: bool, openers: SentenceOpeners) -> bool:
    if later.is_new_speaker or later.cue.speaker not in ("", earlier.cue.speaker):
        return False
    if later.cue.start_ms <= earlier.cue.start_ms or is_aside(earlier.text, later.text):
        return False
    if later.cue.is_sign != earlier.cue.is_sign:
        return False
    if first_letter(later.text).islower():
        return pause_ms(earlier, later) < _PAUSE_MID_SENTENCE_MS
    ending = visible(earlier.text)
    # The sentence splitter would take the end of "for task A." for an initial.
    if _LETTER_AND_STOP.match(ending) or _BREAKS_OFF.match(ending):
        return False
    if ending.endswith(","):
        return pause_ms(earlier, later) < _PAUSE_MID_SENTENCE_MS
    is_shouted = not later.cue.is_sign and visible(later.text).endswith((".", ",", "!", "?"))
    if (is_sign and not is_shouted) or _is_placed_title(earlier):
        return False
    if openers.start_sentence(earlier.text, later.text):
        return False
    return pause_ms(earlier, later) < _PAUSE_MS


def _is_placed_title(turn: Turn) -> bool:
    """Whether this is a cue like `Town Hall` that a tag has put somewhere."""
    text = visible(turn.text)
    is_placed = bool(turn.cue.alignment or tagged_position(turn.text))
    return is_placed and text.istitle() and text[-1].isalnum()
