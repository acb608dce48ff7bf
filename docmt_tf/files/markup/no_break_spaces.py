"""The model reads plain spaces. Its translation gets the no-break ones back where they fit."""

from collections.abc import Iterator

import regex

NO_BREAK = "\u00a0\u202f"
_WORD = r"\d+(?:[.,]\d+)*|\w+|\S"
_GAP = regex.compile(
    rf"(?P<left>{_WORD})(?:(?P<dot>\.?)(?P<gap>[ {NO_BREAK}])(?=(?P<right>{_WORD})))?"
)
_TITLE = regex.compile(r"Mrs?|Ms|Dr|Prof")
_ANY = ""


def with_no_break_spaces(source: str, translation: str) -> str:
    """Between two words that both have survived, beside a number, and after a title."""
    if not any(space in source for space in NO_BREAK):
        return translation
    spaces = {
        neighbours: found["gap"]
        for found in _GAP.finditer(source)
        if found["gap"] and found["gap"] in NO_BREAK
        for neighbours in _neighbours_that_tell(found)
    }

    def restored(found: regex.Match) -> str:
        if found["gap"] != " ":
            return found[0]
        left, right = _key(found["left"]), _key(found["right"])
        known = spaces.get((left, right)) or spaces.get((left, _ANY)) or spaces.get((_ANY, right))
        return found[0][:-1] + (known or " ")

    return _GAP.sub(restored, translation)


def _neighbours_that_tell(found: regex.Match) -> Iterator[tuple[str, str]]:
    left, right = _key(found["left"]), _key(found["right"])
    yield left, right
    if left.isdigit():
        yield left, _ANY
    elif right.isdigit() or _TITLE.fullmatch(found["left"]):
        yield _ANY, right


def _key(word: str) -> str:
    """A number is the same with another language's separators."""
    return word.replace(",", "").replace(".", "") if word[0].isdigit() else word.casefold()
