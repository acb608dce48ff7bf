"""Whether a language is written from left to right, in the words of HTML's `dir`."""

import functools

from babel import Locale, UnknownLocaleError

from docmt_tf.languages.codes import parse_language

LEFT_TO_RIGHT, RIGHT_TO_LEFT = "ltr", "rtl"


def new_direction(source: str | None, target: str | None) -> str:
    """The target's direction if it is not the source's, or else nothing."""
    direction = _direction_of(target)
    return direction if direction != (_direction_of(source) or LEFT_TO_RIGHT) else ""


@functools.cache
def _direction_of(code: str | None) -> str:
    """By its script, since Kurdish has two, and babel lacks many languages."""
    if not (language := parse_language(code)):
        return ""
    try:
        return Locale.parse(f"und_{language.maximize().script}").text_direction
    except (UnknownLocaleError, ValueError):
        return ""
