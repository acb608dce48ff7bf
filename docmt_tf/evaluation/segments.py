"""Documents as the flat, aligned lists of segments that metrics take."""

import unicodedata
from collections.abc import Sequence

from docmt_tf.errors import UserError

Documents = Sequence[Sequence[str]]


def sentences(documents: Documents) -> list[str]:
    """One segment a sentence, composed so that the spelling of an accent costs no match."""
    return [unicodedata.normalize("NFC", text) for document in documents for text in document]


def whole_documents(documents: Documents) -> list[str]:
    """One segment a document."""
    return [" ".join(sentences([document])) for document in documents]


def check_aligned(
    hypotheses: Documents, references: Sequence[Documents], name: str = "the translation"
) -> None:
    """Refuses unequal counts, of which sacrebleu would score the common prefix in silence."""
    if not references:
        raise UserError("There is no reference to score against.")
    for number, reference in enumerate(references, start=1):
        _check_sizes(hypotheses, name, reference, f"reference {number}")
    if not any(hypotheses):
        raise UserError("There are no sentences to score.")


def _check_sizes(first: Documents, first_name: str, second: Documents, second_name: str) -> None:
    if len(first) != len(second):
        raise UserError(
            f"The number of documents differs: {len(first)} in {first_name}, "
            f"{len(second)} in {second_name}."
        )
    for number, (one, other) in enumerate(zip(first, second, strict=True), start=1):
        if len(one) != len(other):
            raise UserError(
                f"The number of sentences in document {number} differs: "
                f"{len(one)} in {first_name}, {len(other)} in {second_name}."
            )
