"""A translated sentence, and what may be wrong with it."""

import enum
from typing import NamedTuple


class Problem(enum.StrEnum):
    LOOP = "loop"  # It repeats itself where the source does not.
    COPY = "copy"  # All or part of it is still in the source language.
    CUT_OFF = "cut_off"  # It stops in mid-sentence.
    LENGTH = "length"  # It is far shorter or longer than the source.
    NUMBER = "number"  # A number was lost, added or changed.
    PLACEHOLDER = "placeholder"  # A placeholder, tag or path lost its place, and was put back.


class Translation(NamedTuple):
    text: str
    problems: tuple[str, ...] = ()  # Values of `Problem`; a newer server may know more.
