"""The last look at a file: its own reader must find in it what was meant.

Tags are copied from the source, so only their surroundings can break them. Then a link's address or
a placeholder is read as text, or text as markup, and either way the paragraph's text differs.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline, text_of

if TYPE_CHECKING:
    from docmt_tf.files.flows import Paragraph

Content = Sequence[Inline]

_SIGNS = frozenset("{}<>[]|%$@*_`#&\\~^=")  # Those that are syntax in some format.
_UNSEEN = regex.compile(r"[\s\p{C}]+")


def guarded(
    paragraphs: Sequence["Paragraph"],
    translations: Sequence[Content],
    assemble: Callable[[Sequence[Content]], str | bytes],
    reread: Callable[[str | bytes], Layout] | None,
) -> tuple[str | bytes, set[int]]:
    """The file, and the paragraphs whose translation was unsound.

    Those first lose the signs that their source lacks. That mends most, and also the ones that only
    looked unsound because another had swallowed them. The rest keep their source.
    """
    contents = list(translations)

    def written() -> tuple[str | bytes, list[int]]:
        file = assemble(contents)
        changed = [at for at, own in enumerate(contents) if own is not paragraphs[at].content]
        found = _texts(file, reread) if changed and reread else None
        return file, [at for at in changed if not _is_sound(paragraphs[at], contents[at], found)]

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


def _texts(file: str | bytes, reread: Callable[[str | bytes], Layout]) -> set[str]:
    try:
        return set(map(_visible, reread(file).paragraphs))
    except UserError as error:
        raise UserError(f"Nothing was written, as the translation is not valid. {error}") from error


def _is_sound(paragraph: "Paragraph", content: Content, found: set[str] | None) -> bool:
    if paragraph.is_sound:
        return paragraph.is_sound(content)
    return found is None or _visible(content) in found


def _visible(content: Content) -> str:
    return _UNSEEN.sub("", text_of(content))


def _without(content: Content, signs: frozenset[str]) -> list[Inline]:
    table = dict.fromkeys(map(ord, signs))
    return [
        inline.translate(table)
        if isinstance(inline, str)
        else dataclasses.replace(inline, content=_without(inline.content, signs))
        for inline in content
    ]
