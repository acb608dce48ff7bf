"""The last look at a file: its own reader must find in it what was meant.

Tags are copied from the source, so only their surroundings can break them. Then a link's address or
a placeholder is read as text, or text as markup, and either way the paragraph's text differs.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.layout import Reread
from docmt_tf.files.markup.inline import Inline, text_of

if TYPE_CHECKING:
    from docmt_tf.files.flows import Paragraph

Content = Sequence[Inline]

_SIGNS = frozenset("{}<>[]|%$@*_`#&\\~^=")  # Those that are syntax in some format.
_LETTER = regex.compile(r"\p{L}")
_UNSEEN = regex.compile(r"[\s\p{C}]+")


def guarded(
    paragraphs: Sequence["Paragraph"],
    translations: Sequence[Content],
    assemble: Callable[[Sequence[Content]], str | bytes],
    reread: Reread | None,
) -> tuple[str | bytes, set[int]]:
    """The file, and the paragraphs whose translation was unsound.

    Those first lose the signs that their source lacks. That mends most, and also the ones that only
    looked unsound because another had swallowed them. The rest keep their source.
    """
    contents = list(translations)

    def written() -> tuple[str | bytes, list[int]]:
        file = assemble(contents)
        changed = [at for at, own in enumerate(contents) if own is not paragraphs[at].content]
        unsound = [
            at for at in changed if (own := paragraphs[at].is_sound) and not own(contents[at])
        ]
        if changed and reread:
            texts = {at: text_of(contents[at]) for at in changed if not paragraphs[at].is_sound}
            unsound += _missing(texts, file, reread)
        return file, unsound

    file, suspects = written()
    if not suspects:
        return file, set()
    for at in suspects:
        contents[at] = _without(contents[at], _SIGNS - set(text_of(paragraphs[at].content)))
    mended = {at for at in suspects if text_of(contents[at]) != text_of(translations[at])}
    file, unsound = written()
    for at in unsound:
        contents[at] = paragraphs[at].content
    return written()[0] if unsound else file, mended.union(unsound)


def _missing(texts: dict[int, str], file: str | bytes, reread: Reread) -> list[int]:
    """A quotation in either language is read as text in one of two readings."""
    for as_source in (False, True):
        try:
            found = {_visible(piece.text) for piece in reread(file, as_source).pieces}
        except UserError as error:
            message = f"Nothing was written, as the translation is not valid. {error}"
            raise UserError(message) from error
        if not (texts := {at: x for at, x in texts.items() if _visible(x) not in found}):
            break
    return [at for at, text in texts.items() if _LETTER.search(text)]


def _visible(text: str) -> str:
    return _UNSEEN.sub("", text)


def _without(content: Content, signs: frozenset[str]) -> list[Inline]:
    table = dict.fromkeys(map(ord, signs))
    return [
        inline.translate(table)
        if isinstance(inline, str)
        else dataclasses.replace(inline, content=_without(inline.content, signs))
        for inline in content
    ]
