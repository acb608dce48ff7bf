"""Gives a corpus's sources the controls and terms that its translations show."""

import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from docmt_tf.config import FORMAL, INFORMAL
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import TERM_PIECES, Vocabulary, control_piece
from docmt_tf.glossaries.glossary import Glossary
from docmt_tf.text import address, terms

BY_RULE = "formality"
# The rest stays as it is, so that the model also works without a control or a glossary.
_SHARE_OF_DOCUMENTS, _SHARE_OF_TERMS = 0.75, 0.7


@dataclasses.dataclass(frozen=True)
class Annotation:
    control: str = ""  # A value for the whole corpus, or BY_RULE.
    glossary: Glossary | None = None
    languages: tuple[str | None, str | None] = (None, None)

    @property
    def controls(self) -> tuple[str, ...]:
        if self.control == BY_RULE:
            return FORMAL, INFORMAL
        return (self.control,) if self.control else ()

    @property
    def pieces(self) -> tuple[str, ...]:
        return *map(control_piece, self.controls), *(TERM_PIECES if self.glossary else ())

    @property
    def key(self) -> bytes:
        """For the token cache; nothing for a corpus that stays as it is."""
        entries = self.glossary.terms if self.glossary else ()
        return repr((self.control, entries, self.languages)).encode() if self.pieces else b""

    def control_ids(
        self, vocabulary: Vocabulary, sources: tf.Tensor, targets: tf.Tensor, document: np.ndarray
    ) -> np.ndarray:
        """By rule, a sentence without a form takes that of its document, if that has only one."""
        ids = [vocabulary.ids[control_piece(value)] for value in self.controls]
        if self.control != BY_RULE:
            return np.full(len(document), ids[0] if ids else padded.PAD, np.int32)
        forms = np.stack(address.forms_of(sources, targets, self.languages), 1)
        in_document = np.zeros((document[-1] - document[0] + 1, 2), bool)
        np.logical_or.at(in_document, document - document[0], forms)
        forms = np.where(forms.any(1, keepdims=True), forms, in_document[document - document[0]])
        is_shown = [_is_drawn(str(number), _SHARE_OF_DOCUMENTS) for number in document]
        chosen = np.where((forms.sum(1) == 1) & is_shown, np.take(ids, forms.argmax(1)), padded.PAD)
        return chosen.astype(np.int32)

    def with_terms(self, sources: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        """Marks the entries whose target the reference has."""
        sources = terms.without_marks(sources)
        texts: Sequence[str] = [text.decode() for text in sources.numpy()]
        found = [
            (term.source, term.target, row)
            for row, text in enumerate(texts if self.glossary else ())
            for term in self.glossary.candidates(text, self.languages[0])  # type: ignore[union-attr]
            if _is_drawn(term.source + text, _SHARE_OF_TERMS)
        ]
        if not found:
            return sources
        entries = terms.Entries(*map(tf.constant, zip(*found, strict=True)))
        wanted = tf.where(entries.target == "", entries.source + terms.EXACT, entries.target)
        is_used = _are_placed(wanted, tf.gather(targets, entries.owner))
        entries = terms.Entries(*(part[is_used] for part in entries))
        return terms.mark_terms(sources, tf.range(len(texts)), entries, self.languages[0])


PLAIN = Annotation()
_are_placed = tf.function(terms.are_placed, [tf.TensorSpec([None], tf.string)] * 2, autograph=False)


def _is_drawn(text: str, share: float) -> bool:
    return zlib.crc32(text.encode()) % 1000 < 1000 * share
