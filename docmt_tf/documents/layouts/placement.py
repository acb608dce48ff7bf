"""Where a cue is on screen, as a name that is equal for equal places and empty for the usual."""

import math

import regex

_POSITION_TAG = regex.compile(r"\\(?:pos|move)\([^()\\]*+\)")
_ALIGNMENT_TAG = regex.compile(r"\{[^{}]*?\\(an?\d\d?)")
_BOTTOM_CENTRE = ("an2", "a2")
_SETTING = regex.compile(r"(?<=\s)(?:line|position|region|vertical|align):\S+")
_USUAL_SETTINGS = {"align:center", "align:middle", "line:auto", "position:auto", "position:50%"}
_COORDINATE = regex.compile(r"(?i)\b([XY][12]):(\d{1,6})")
_SAME_PLACE_PIXELS = 16


def tagged_position(text: str) -> str:
    r"""From `{\pos(10,20)}` or `{\move(...)}`."""
    tag = _POSITION_TAG.search(text)
    return tag[0].replace(" ", "") if tag else ""


def tagged_alignment(text: str) -> str:
    r"""From `{\an8}`, or the older `{\a6}`."""
    tag = _ALIGNMENT_TAG.search(text)
    return tag[1] if tag and tag[1] not in _BOTTOM_CENTRE else ""


def settings_position(times_line: str) -> str:
    """From the settings after a WebVTT cue's times."""
    return " ".join(sorted(set(_SETTING.findall(times_line)) - _USUAL_SETTINGS))


class BoxPositions:
    """SubRip's boxes fit their text, so a place is the middle of the lower edge, give or take."""

    def __init__(self) -> None:
        self._recent: list[tuple[float, float]] = []

    def position(self, times_line: str) -> str:
        box = {name.upper(): int(value) for name, value in _COORDINATE.findall(times_line)}
        if not box:
            return ""
        place: tuple[float, float] = ((box.get("X1", 0) + box.get("X2", 0)) / 2, box.get("Y2", 0))
        near = (known for known in self._recent if math.dist(known, place) <= _SAME_PLACE_PIXELS)
        place = next(near, place)
        self._recent = [place, *self._recent[:3]]
        return str(place)
