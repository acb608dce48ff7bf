"""What every corpus reader yields."""

import re
from typing import NamedTuple

# Whatever str.splitlines would split at, so that no later tool sees two lines in a sentence.
_LINE_BREAKS = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\\s*")


class Pair(NamedTuple):
    source: str
    target: str


class Boundary(NamedTuple):
    """Ends the open document, if there is one, and may name the next."""

    id: str = ""


Item = Pair | Boundary

BLANK_PAIR = Pair("", "")


def one_line(text: str) -> str:
    """Trims a sentence. Files joined with `cat` have byte-order marks on inner lines too."""
    return _LINE_BREAKS.sub(" ", text.lstrip("\ufeff")).strip()
