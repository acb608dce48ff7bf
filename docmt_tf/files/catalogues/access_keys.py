"""The mark before the letter that opens a menu or presses a button, as in `E&xit` or `_Open`."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex
import wordfreq

from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.languages.codes import base_language
from docmt_tf.languages.placeholders import ENTITY

_LONGEST_LABEL = 120
_LEAST_ZIPF = 2
_MARK = r"(?P<mark>&&|[&_~])"
_MARKED_WORD = regex.compile(
    rf"{ENTITY}(*SKIP)(*FAIL)"
    rf"|(?<![^\s/(\"'“-])(?P<before>\p{{L}}*+){_MARK}(?P<after>\p{{L}}++)(?![\w=&~]|\.\w)"
)
_MARKED_LABEL = regex.compile(rf"{_MARK}\p{{Lu}}\p{{Ll}}[^&_~]*")


class AccessKey(NamedTuple):
    mark: str
    letter: str

    def put_into(self, content: Sequence[Inline]) -> Sequence[Inline]:
        """On its old letter if there is one, since the other keys of its menu avoid that."""
        text, own = text_of(content), regex.escape(self.letter)
        wishes = rf"(?i)\b{own}", rf"(?i){own}", r"[A-Za-z]"
        if found := next(filter(None, (regex.search(wish, text) for wish in wishes)), None):
            return _inserted(content, found.start(), Tag(Kind.POINT, self.mark))
        # A script without Latin letters names the key, as in 開く(&O).
        end = len(text.rstrip(".…:： "))
        return _inserted(
            content, end - 1, Tag(Kind.POINT, f"({self.mark}{self.letter.upper()})"), 1
        )


def marks_in(messages: Iterable[str]) -> frozenset[str]:
    """`_` and `~` have other uses, so they count only in a file that plainly marks keys so."""
    labels = filter(None, map(_MARKED_LABEL.fullmatch, messages))
    return frozenset({"&", "&&", *(label["mark"] for label in labels)})


def without_key(
    text: str, marks: frozenset[str], language: str | None
) -> tuple[str, AccessKey | None]:
    if len(text) > _LONGEST_LABEL:
        return text, None
    found = [word for word in _MARKED_WORD.finditer(text) if word["mark"] in marks]
    if len(found) != 1 or not _is_word(found[0], language):
        return text, None
    start, end = found[0].span("mark")
    return text[:start] + text[end:], AccessKey(found[0]["mark"], text[end])


def _is_word(marked: regex.Match, language: str | None) -> bool:
    """`R&D` and `max_size` hold no key."""
    if not marked["before"]:
        return True
    word, code = marked["before"] + marked["after"], base_language(language) or "en"
    is_known = code not in wordfreq.available_languages() or (
        wordfreq.zipf_frequency(word, code) >= _LEAST_ZIPF
    )
    return is_known and marked["after"].islower()


def _inserted(content: Sequence[Inline], at: int, tag: Tag, behind: int = 0) -> list[Inline]:
    """Before the character `at` of the content's text, or one `behind`."""
    result: list[Inline] = []
    for inline in content:
        length = len(text_of([inline]))
        if not 0 <= at < length:
            result.append(inline)
        elif isinstance(inline, str):
            result += [inline[: at + behind], tag, inline[at + behind :]]
        else:
            inner = _inserted(inline.content, at, tag, behind)
            result.append(dataclasses.replace(inline, content=inner))
        at -= length
    return result
