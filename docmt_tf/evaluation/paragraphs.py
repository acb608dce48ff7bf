"""Test sets whose lines are paragraphs, for models that translate sentences."""

import itertools
from collections.abc import Callable

from docmt_tf.documents.sentences import split_sentences
from docmt_tf.documents.words import join_text
from docmt_tf.evaluation.segments import Documents

# Among sentences, a line is a paragraph only if it has more than these.
_MOST_SENTENCES, _MOST_CHARACTERS = 2, 400


class Paragraphs:
    """The lines of a test set's source, as the sentences that a model is given.

    Where sentences were aligned, a line holds two because its reference does not part them, and
    splitting it can cost BLEU. So all lines are split only if most sentences share their line.
    """

    def __init__(self, sources: Documents, language: str | None, splits: bool = True) -> None:
        found = {line: split_sentences(line, language) for d in sources for line in d if splits}
        counts = [len(found.get(line, ())) for line in itertools.chain(*sources)]
        has_paragraphs = 2 * counts.count(1) < sum(counts)

        def parts(line: str) -> list[str]:
            count = len(found.get(line, ()))
            is_long = count > _MOST_SENTENCES and len(line) > _MOST_CHARACTERS
            return found[line] if is_long or (has_paragraphs and count > 1) else [line]

        self._documents = [list(map(parts, document)) for document in sources]
        self.split_lines = sum(len(line) > 1 for line in itertools.chain(*self._documents))

    def translated(self, translate: Callable[[Documents], Documents]) -> list[list[str]]:
        """One translation a line. A sentence's context reaches across the lines of its document."""
        found = translate([list(itertools.chain(*document)) for document in self._documents])
        return [
            [join_text(itertools.islice(translations, len(line))) for line in document]
            for document, translations in zip(self._documents, map(iter, found), strict=True)
        ]
