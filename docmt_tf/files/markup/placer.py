"""Puts the tags of a file's paragraphs back, and asks the model about all of them at once."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from docmt_tf.documents import Link
from docmt_tf.files.markup.inline import Inline
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.parallel_text import ParallelText
from docmt_tf.files.markup.restoration import restored

LinkWords = Callable[[Sequence[tuple[str, str]]], Sequence[Sequence[Link]]]


class Placer:
    """Without `link_words`, tags go by spelling and by their place in the sentence."""

    def __init__(self, link_words: LinkWords | None = None) -> None:
        self._link_words = link_words
        self.misplaced: set[int] = set()  # The sentences in which a tag could not follow its words.

    def __call__(
        self, texts: Sequence[MarkedText], translations: Iterable[str]
    ) -> list[Sequence[Inline]]:
        """One that came back unchanged keeps its very `content`."""
        remaining, changed, count = iter(translations), {}, 0
        for index, text in enumerate(texts):
            own = [*itertools.islice(remaining, len(text.sentences))]
            if own != text.sentences:
                changed[index] = count, ParallelText(text, own)
            count += len(own)
        pairs = [*dict.fromkeys(p for _, one in changed.values() for p in one.unsettled())]
        links = {}
        if pairs and self._link_words:
            links = dict(zip(pairs, self._link_words(pairs), strict=True))
        contents = [text.content for text in texts]
        for index, (first, parallel) in changed.items():
            contents[index] = restored(parallel, links)
            self.misplaced |= {first + number for number in parallel.misplaced}
        return contents
